"""Finds candidate logs and blobs in files, folders and archives, and opens them decompressed."""

import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple, Protocol, cast

import zstandard
from isal import isal_zlib

from tpreport.errors import Malformed, TpreportError
from tpreport.model import Blob

BLOB_NAME = re.compile(r"([0-9a-f]{128})\.bin(?:\.gz)?")
type Opener = Callable[[], AbstractContextManager[IO[bytes]]]

# What opening or reading a damaged file raises. zipfile refuses an encrypted member with RuntimeError, and an unknown
# compression with NotImplementedError, which is one.
UNREADABLE: tuple[type[Exception], ...] = (
    Malformed,
    OSError,
    EOFError,
    RuntimeError,
    UnicodeDecodeError,
    lzma.LZMAError,
    zlib.error,
    cast(type[Exception], isal_zlib.error),
    zstandard.ZstdError,
    zipfile.BadZipFile,
    tarfile.TarError,
)

_TAR = re.compile(r"\.(tar(\.(gz|xz|bz2))?|tgz)$")
_GZIP_MAGIC = b"\x1f\x8b"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_NEVER_LOGS = {".git", "__pycache__", "node_modules", "site-packages", "__MACOSX"}


class Candidate(NamedTuple):
    name: str  # as shown to the user
    place: str  # the full path, whose parts may give a rank
    open: Opener
    named: bool  # given as an argument rather than found in a folder


def find(paths: Iterable[Path], blobs: dict[str, Blob]) -> Iterator[Candidate]:
    """Every file that might be a log. Blobs met on the way go into `blobs`."""
    seen: set[Path] = set()
    for root in paths:
        if not root.exists():
            raise TpreportError(f"{root} does not exist.")
        for file in _files_of(root):
            if blob := BLOB_NAME.fullmatch(file.name):
                blobs.setdefault(blob[1], Blob(str(file), None, file.stat().st_size))
            elif (real := file.resolve()) not in seen:
                seen.add(real)
                named = file == root
                yield from _unpack(file, file.name if named else str(file.relative_to(root)), named, blobs)


def _files_of(root: Path) -> list[Path]:
    """A log that is named by itself brings the blobs beside it along."""
    if root.is_dir():
        return list(_walk(root))
    return [root, *(file for file in _walk(root.parent / "saved_tensors") if BLOB_NAME.fullmatch(file.name))]


def _walk(root: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(set(folders) - _NEVER_LOGS)
        yield from (file for name in sorted(names) if (file := Path(folder, name)).is_file())


def _unpack(file: Path, name: str, named: bool, blobs: dict[str, Blob]) -> Iterator[Candidate]:
    def visit(member: str, size: int, opener: Opener) -> Iterator[Candidate]:
        if blob := BLOB_NAME.fullmatch(member.rpartition("/")[2]):
            blobs.setdefault(blob[1], Blob(str(file), member, size))
        else:
            yield Candidate(f"{name}/{member}", f"{file}/{member}", opener, False)

    try:
        if _TAR.search(file.name):
            with tarfile.open(file) as tar:
                for entry in tar:
                    if entry.isfile():
                        yield from visit(entry.name, entry.size, partial(tar.extractfile, entry))  # type: ignore[arg-type]
        elif file.is_file() and zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                for info in sorted(archive.infolist(), key=lambda info: info.filename):
                    yield from visit(info.filename, info.file_size, partial(archive.open, info))
        else:
            yield Candidate(name, str(file), lambda: file.open("rb"), named or file.suffix == ".zip")
    except UNREADABLE as error:
        yield Candidate(name, str(file), partial(_raise, error), True)


def _raise(error: Exception) -> AbstractContextManager[IO[bytes]]:
    raise error


def chunks(raw: IO[bytes], size: int) -> Iterator[bytes]:
    """A plain, gzip or zstd stream, decompressed. All that precedes a cut is given before the error is raised."""
    buffered = raw if isinstance(raw, io.BufferedReader) else io.BufferedReader(raw)  # type: ignore[type-var]
    magic = buffered.peek(4)[:4]
    if magic.startswith(_GZIP_MAGIC):
        return _inflate(buffered, lambda: isal_zlib.decompressobj(31), 1 << 14)
    if magic == _ZSTD_MAGIC:
        return _inflate(buffered, zstandard.ZstdDecompressor().decompressobj, 1 << 10)
    return iter(partial(buffered.read, size), b"")


class _Inflater(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, /) -> bytes: ...


def _inflate(raw: IO[bytes], start_member: Callable[[], _Inflater], step: int) -> Iterator[bytes]:
    """Member by member, in steps small enough to bound what one of them can expand to.

    The libraries' file readers would do, but they drop the data before a cut or keep quiet about the cut.
    """
    member = None
    while data := raw.read(step):
        while data:
            member = member or start_member()
            yield member.decompress(data)
            if not member.eof:
                break
            data = member.unused_data
            member = None
    if member:
        raise EOFError("the compressed data is cut off")


@contextmanager
def open_blob(blob: Blob) -> Iterator[IO[bytes]]:
    """A blob's bytes as stored."""
    if blob.member is None:
        with open(blob.path, "rb") as file:
            yield file
    elif _TAR.search(blob.path):
        with tarfile.open(blob.path) as tar:
            yield tar.extractfile(blob.member) or io.BytesIO()
    else:
        with zipfile.ZipFile(blob.path) as archive, archive.open(blob.member) as member:
            yield member
