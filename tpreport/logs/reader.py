"""Reads logs into the model."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from isal import isal_zlib

from tpreport import parallel
from tpreport.errors import TpreportError
from tpreport.logs import files
from tpreport.logs.blocks import BLOCK, Block, split
from tpreport.logs.harvest import Harvest
from tpreport.logs.merge import Merger
from tpreport.logs.scan import scan
from tpreport.model import Blob, Problem, Run

StrPath = str | os.PathLike[str]
Logs = StrPath | Iterable[StrPath]
Progress = Callable[[str, int, int | None], None]  # step, done, total


def read(logs: Logs, *, kernels: str | Iterable[str] = (), progress: Progress | None = None) -> Run:
    """Read tpreport or tritonparse logs from files, folders or archives.

    `kernels` keeps only the kernels whose names match one of these globs. Records that cannot be read are
    counted in `Run.skipped_records`. Raises TpreportError if nothing usable is found.
    """
    paths = [Path(path) for path in ([logs] if isinstance(logs, str | os.PathLike) else logs)]
    merger = Merger()
    for harvests in parallel.stream(_scan_all, _parcels(_pieces(paths, merger.run.blobs))):
        for place, harvest in harvests:
            merger.add(place, harvest)
        if progress:
            progress("Reading", merger.blocks, None)
    run = merger.finish()
    if not run.kernels:
        raise TpreportError(_nothing_found(paths, run))
    globs = [kernels] if isinstance(kernels, str) else list(kernels)
    run.narrow(globs)
    if not run.kernels:
        raise TpreportError(f"No kernel matches {', '.join(globs)}; `tpreport info` lists them.")
    return run


def _pieces(paths: list[Path], blobs: dict[str, Blob]) -> Iterator[Block | Problem]:
    """The blocks of all logs. A copy of a log, such as an archive beside its contents, is read once."""
    seen = set()
    for candidate in files.find(paths, blobs):
        rank = tuple(re.findall(r"rank_\d+", candidate.place)[-1:])
        for piece in split(candidate):
            if isinstance(piece, Block):
                mark = (rank, piece.line, len(piece.data), isal_zlib.crc32(piece.data))
                if mark in seen:
                    continue
                seen.add(mark)
            yield piece


def _parcels(pieces: Iterator[Block | Problem]) -> Iterator[list[Block | Problem]]:
    """Small files travel to a worker together."""
    parcel: list[Block | Problem] = []
    size = 0
    for piece in pieces:
        parcel.append(piece)
        size += len(piece.data) if isinstance(piece, Block) else 0
        if size >= BLOCK // 2:
            yield parcel
            parcel, size = [], 0
    if parcel:
        yield parcel


def _scan_all(parcel: list[Block | Problem]) -> list[tuple[str, Harvest]]:
    return [
        (piece.place, scan(piece)) if isinstance(piece, Block) else ("", Harvest(problems=[piece], skipped=1))
        for piece in parcel
    ]


def _nothing_found(paths: list[Path], run: Run) -> str:
    where = ", ".join(map(str, paths))
    if run.notes:
        return f"No kernel was recorded in {where}: {run.notes[0]}"
    if run.problems:
        return f"No usable record in {where} ({run.problems[0]})."
    if run.processes:
        return f"No kernel was recorded in {where}: the program compiled and launched none."
    return f"No tpreport or tritonparse log was found in {where}."
