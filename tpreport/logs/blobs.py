"""Reads tensor blobs and checks them against the hash in their name."""

import hashlib
from collections.abc import Iterator

from tpreport.logs.files import UNREADABLE, chunks, open_blob
from tpreport.model import Blob

LARGEST_BLOB = 16 << 30


def contents(blob: Blob, digest: str) -> Iterator[bytes]:
    """The blob, decompressed. Raises ValueError after the last piece if it is not what its name says."""
    hasher, size = hashlib.blake2b(), 0
    with open_blob(blob) as file:
        for piece in chunks(file, 1 << 20):
            hasher.update(piece)
            if (size := size + len(piece)) > LARGEST_BLOB:
                raise ValueError(f"it is over the limit of {LARGEST_BLOB >> 30} GiB")
            yield piece
    if hasher.hexdigest() != digest:
        raise ValueError("its contents do not match its hash")


def is_intact(blob: Blob, digest: str) -> bool:
    try:
        for _ in contents(blob, digest):
            pass
    except UNREADABLE:
        return False
    return True
