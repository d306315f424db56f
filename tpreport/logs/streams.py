"""Decompresses a stream of bytes, whatever it is called."""

import bz2
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Buffer, Callable, Iterator
from functools import partial
from typing import IO, NamedTuple, Protocol, cast

import zstandard
from isal import isal_zlib

from tpreport.errors import Malformed

READ_SIZE = 2 << 20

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


class _Inflater(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, /) -> bytes: ...


class _Codec(NamedTuple):
    magic: bytes
    start_member: Callable[[], _Inflater]
    step: int  # bytes to read at once: few enough to bound what they can expand to


_CODECS = (
    _Codec(b"\x1f\x8b", lambda: isal_zlib.decompressobj(31), 1 << 14),
    _Codec(b"\x28\xb5\x2f\xfd", lambda: zstandard.ZstdDecompressor().decompressobj(), 1 << 10),
    _Codec(b"\xfd7zXZ\0", lzma.LZMADecompressor, 1 << 12),
    _Codec(b"BZh", bz2.BZ2Decompressor, 1 << 7),
)
_LONGEST_MAGIC = 6


def chunks(raw: IO[bytes]) -> Iterator[bytes]:
    """The stream, decompressed. All that precedes a cut is given before the error is raised."""
    buffered = raw if isinstance(raw, io.BufferedReader) else io.BufferedReader(raw)  # type: ignore[type-var]
    magic = buffered.peek(_LONGEST_MAGIC)
    for codec in _CODECS:
        if magic.startswith(codec.magic):
            return _inflate(buffered, codec)
    return iter(partial(buffered.read, READ_SIZE), b"")


def _inflate(raw: IO[bytes], codec: _Codec) -> Iterator[bytes]:
    """Member by member. The libraries' file readers drop the data before a cut, or keep quiet about the cut."""
    member = None
    while data := raw.read(codec.step):
        while data:
            member = member or codec.start_member()
            yield member.decompress(data)
            if not member.eof:
                break
            data = member.unused_data
            member = None
    if member:
        raise EOFError("the compressed data is cut off")


class ChunkReader(io.RawIOBase):
    """Chunks as a file."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = filter(None, pieces)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Buffer, /) -> int:
        if not self._rest:
            self._rest = memoryview(next(self._pieces, b""))
        target = memoryview(buffer)
        count = min(len(target), len(self._rest))
        target[:count] = self._rest[:count]
        self._rest = self._rest[count:]
        return count
