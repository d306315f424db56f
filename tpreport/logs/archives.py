"""Goes through zip and tar archives, and the archives inside them. Each is known by its contents, not by its name."""

import re
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain
from typing import IO, NamedTuple

from tpreport.errors import Malformed
from tpreport.file_names import base_name
from tpreport.logs.streams import READ_SIZE, UNREADABLE, ChunkReader, chunks

BLOB_NAME = re.compile(r"([0-9a-f]{128})\.bin(?:\.gz)?")
DEEPEST_ARCHIVE = 6
LARGEST_INNER_ZIP = 16 << 30  # it is copied to a scratch file, because a zip is read from its end

_ZIP_MAGIC = b"PK\x03\x04"
_TAR_MAGIC = b"ustar"
_TAR_MAGIC_AT = 257


class Member(NamedTuple):
    """A file or a member of an archive. It can be opened only until the next one is asked for."""

    path: tuple[str, ...]  # its name in each archive around it; empty for the file itself
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]

    @property
    def blob_hash(self) -> str | None:
        name = BLOB_NAME.fullmatch(base_name(self.path[-1])) if self.path else None
        return name[1] if name else None


class Contents(NamedTuple):
    """Of anything but an archive or a blob, decompressed. A fault is raised as `chunks` reaches it."""

    path: tuple[str, ...]
    chunks: Iterator[bytes]
    is_damaged_tar: bool = False


def unpack(member: Member) -> Iterator[Member | Contents]:
    """The blobs in it, unopened, and the contents of all else."""
    if member.blob_hash:
        yield member
        return
    is_tar = False
    try:
        with member.open() as raw:
            pieces = chunks(raw)
            head = _head(pieces)
            is_tar = head.startswith(_TAR_MAGIC, _TAR_MAGIC_AT)
            whole = chain([head], pieces)
            if not is_tar and not head.startswith(_ZIP_MAGIC):
                yield Contents(member.path, whole)
            elif len(member.path) >= DEEPEST_ARCHIVE:
                raise Malformed(f"archives are nested over {DEEPEST_ARCHIVE} deep")
            elif is_tar:
                yield from _unpack_tar(member.path, whole)
            elif not member.path and raw.seekable() and _starts_a_zip(raw):
                yield from _unpack_zip(member.path, raw)
            else:
                yield from _unpack_streamed_zip(member.path, whole)
    except UNREADABLE as error:
        yield Contents(member.path, _failing(error), is_damaged_tar=is_tar)


def _head(pieces: Iterator[bytes]) -> bytes:
    """Enough to know an archive by."""
    head = b""
    for piece in pieces:
        head += piece
        if len(head) >= _TAR_MAGIC_AT + len(_TAR_MAGIC):
            break
    return head


def _starts_a_zip(raw: IO[bytes]) -> bool:
    """False for a zip that was compressed again. Reading goes on from where it was."""
    position = raw.tell()
    raw.seek(0)
    magic = raw.read(len(_ZIP_MAGIC))
    raw.seek(position)
    return magic == _ZIP_MAGIC


def _failing(error: Exception) -> Iterator[bytes]:
    yield b""
    raise error


def _unpack_tar(path: tuple[str, ...], pieces: Iterator[bytes]) -> Iterator[Member | Contents]:
    with tarfile.open(fileobj=ChunkReader(pieces), mode="r|") as tar:
        for entry in tar:
            if entry.isfile():
                yield from unpack(Member((*path, entry.name), entry.size, partial(_open_in_tar, tar, entry)))


def _open_in_tar(tar: tarfile.TarFile, entry: tarfile.TarInfo) -> IO[bytes]:
    file = tar.extractfile(entry)
    assert file, "every regular file can be extracted"
    return file


def _unpack_zip(path: tuple[str, ...], file: IO[bytes]) -> Iterator[Member | Contents]:
    with zipfile.ZipFile(file) as archive:
        for info in sorted(archive.infolist(), key=lambda info: info.filename):
            yield from unpack(Member((*path, info.filename), info.file_size, partial(archive.open, info)))


def _unpack_streamed_zip(path: tuple[str, ...], pieces: Iterator[bytes]) -> Iterator[Member | Contents]:
    with tempfile.SpooledTemporaryFile(READ_SIZE) as copy:
        for piece in pieces:
            copy.write(piece)
            if copy.tell() > LARGEST_INNER_ZIP:
                raise Malformed(f"a zip inside an archive is over the limit of {LARGEST_INNER_ZIP >> 30} GiB")
        yield from _unpack_zip(path, copy)
