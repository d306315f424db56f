"""Finds candidate logs and blobs in files, folders and archives."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tpreport.errors import TpreportError
from tpreport.logs.archives import BLOB_NAME, Contents, Member, unpack
from tpreport.model import Blob
from tpreport.model.blobs import Archive

_NEVER_LOGS = {".git", "__pycache__", "node_modules", "site-packages", "__MACOSX"}
_NAMED_LIKE_LOGS = re.compile(r"\.ndjson|\.zip$")


class Candidate(NamedTuple):
    name: str  # as shown to the user
    place: str  # the full path, whose parts may give a rank
    chunks: Iterator[bytes]  # to be read before the next candidate is asked for
    expected: bool  # to be a log, so that the user must hear if it is none


def find(paths: Iterable[Path], blobs: dict[str, Blob]) -> Iterator[Candidate]:
    """Every file that might be a log. Blobs met on the way go into `blobs`."""
    seen: set[str] = set()
    for root in paths:
        if not root.exists():
            raise TpreportError(f"{root} does not exist.")
        for file in _files_of(root):
            if blob := BLOB_NAME.fullmatch(file.name):
                blobs.setdefault(blob[1], Blob(str(file), None, file.stat().st_size))
            elif (real := os.path.realpath(file)) not in seen:
                seen.add(real)
                yield from _candidates_in(file, root, blobs)


def whole_file(path: str) -> Member:
    return Member((), 0, lambda: open(path, "rb"))


def _as_text(name: str) -> str:
    """A file's name need not be UTF-8, but a report must."""
    return os.fsencode(name).decode(errors="replace")


def _files_of(root: Path) -> list[Path]:
    """A log that is named by itself brings the blobs beside it along."""
    if root.is_dir():
        return list(_walk(root))
    return [root, *(file for file in _walk(root.parent / "saved_tensors") if BLOB_NAME.fullmatch(file.name))]


def _walk(root: Path) -> Iterator[Path]:
    """Follows links, except those that lead to a folder it has been in, or back above the root."""
    top = Path(os.path.realpath(root))
    visited = set(map(str, top.parents))
    for folder, folders, names in os.walk(root, followlinks=True):
        real = os.path.realpath(folder)
        if real in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(set(folders) - _NEVER_LOGS)
        yield from (Path(folder, name) for name in sorted(names) if os.path.isfile(Path(folder, name)))


def _candidates_in(file: Path, root: Path, blobs: dict[str, Blob]) -> Iterator[Candidate]:
    was_asked_for = file == root
    shown = file.name if was_asked_for else str(file.relative_to(root))
    archive = Archive()
    for found in unpack(whole_file(str(file))):
        if isinstance(found, Contents):
            name = "/".join([shown, *found.path])
            is_the_argument = was_asked_for and not found.path
            expected = is_the_argument or found.is_damaged_tar or bool(_NAMED_LIKE_LOGS.search(name))
            place = "/".join([str(file), *found.path])
            yield Candidate(_as_text(name), _as_text(place), found.chunks, expected)
        elif found.blob_hash:
            blobs.setdefault(found.blob_hash, Blob(str(file), "/".join(found.path), found.size, archive))
