"""Opens blobs that lie in archives. An archive is gone through once, however many of its blobs are wanted."""

import shutil
import tempfile
import weakref
import zipfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import IO

from tpreport.errors import Malformed
from tpreport.logs.archives import Member, unpack
from tpreport.logs.files import whole_file
from tpreport.logs.streams import UNREADABLE
from tpreport.model import Blob
from tpreport.model.blobs import Archive

LARGEST_BLOB = 16 << 30


class _OpenArchive:
    def __init__(self, path: str) -> None:
        self._path = path
        self._zip = zipfile.ZipFile(path) if zipfile.is_zipfile(path) else None
        self._in_zip = set(self._zip.namelist()) if self._zip else set()
        if self._zip:
            weakref.finalize(self, self._zip.close)

    def open(self, member: str) -> IO[bytes]:
        if self._zip and member in self._in_zip:
            return self._zip.open(member)
        if member not in self._unpacked:
            raise Malformed("it cannot be unpacked")
        return self._unpacked[member].open("rb")

    @cached_property
    def _unpacked(self) -> dict[str, Path]:
        """A tar can be read only from its start, so the blobs that no zip's index leads to are copied out together."""
        folder = Path(tempfile.mkdtemp(prefix="tpreport-blobs-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        copies: dict[str, Path] = {}
        for found in unpack(whole_file(self._path)):
            name = "/".join(found.path)
            if isinstance(found, Member) and name not in self._in_zip and found.size <= LARGEST_BLOB:
                copy = folder / str(len(copies))
                with suppress(*UNREADABLE), found.open() as source, copy.open("wb") as target:
                    shutil.copyfileobj(source, target)
                    copies.setdefault(name, copy)
        return copies


_opened: weakref.WeakKeyDictionary[Archive, _OpenArchive] = weakref.WeakKeyDictionary()


def open_blob(blob: Blob) -> IO[bytes]:
    """A blob's bytes as stored."""
    if blob.archive is None or blob.member is None:
        return open(blob.path, "rb")
    if blob.archive not in _opened:
        _opened[blob.archive] = _OpenArchive(blob.path)
    return _opened[blob.archive].open(blob.member)
