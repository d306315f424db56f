"""Reads tensor blobs and checks them against the hash in their name."""

import hashlib
import shutil
from collections.abc import Iterator
from pathlib import Path

from tpreport.errors import Malformed
from tpreport.logs.archived_blobs import LARGEST_BLOB, open_blob
from tpreport.logs.streams import UNREADABLE, chunks
from tpreport.model import Blob, Run


def contents(blob: Blob, digest: str) -> Iterator[bytes]:
    """The blob, decompressed. Raises Malformed after the last piece if it is not what its name says."""
    hasher = hashlib.blake2b()
    size = 0
    with open_blob(blob) as file:
        for piece in chunks(file):
            hasher.update(piece)
            size += len(piece)
            if size > LARGEST_BLOB:
                raise Malformed(f"it is over the limit of {LARGEST_BLOB >> 30} GiB")
            yield piece
    if hasher.hexdigest() != digest:
        raise Malformed("its contents do not match its hash")


def copy_blob(blob: Blob, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with open_blob(blob) as source, target.open("wb") as copy:
        shutil.copyfileobj(source, copy)


def state(run: Run, digest: str) -> str:
    """`linked` if the blob is there and intact, else `missing` or `corrupt`."""
    if digest not in run.blobs:
        return "missing"
    try:
        for _ in contents(run.blobs[digest], digest):
            pass
    except UNREADABLE:
        return "corrupt"
    return "linked"
