"""Reads logs into the model."""

import re
from collections.abc import Iterator, Sequence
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
from tpreport.progress import Progress, silent


def read_logs(paths: Sequence[Path], globs: Sequence[str] = (), progress: Progress = silent) -> Run:
    """The kernels that match a glob, or all. Raises TpreportError if there is none."""
    merger = Merger()
    for harvests in parallel.stream(_scan_all, _parcels(_pieces(paths, merger.run.blobs))):
        for harvest in harvests:
            merger.add(harvest)
        progress("Reading", merger.blocks, None)
    run = merger.finish()
    if not run.kernels:
        raise TpreportError(_nothing_found(paths, run))
    run.narrow(globs)
    if not run.kernels:
        raise TpreportError(f"No kernel matches {', '.join(globs)}; `tpreport info` lists them.")
    return run


def _pieces(paths: Sequence[Path], blobs: dict[str, Blob]) -> Iterator[Block | Problem]:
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


def _scan_all(parcel: list[Block | Problem]) -> list[Harvest]:
    harvests = []
    for piece in parcel:
        if isinstance(piece, Block):
            harvests += scan(piece)
        else:
            harvests.append(Harvest(problems=[piece], skipped=1))
    return harvests


def _nothing_found(paths: Sequence[Path], run: Run) -> str:
    where = ", ".join(map(str, paths))
    if run.notes:
        return f"No kernel was recorded in {where}: {run.notes[0]}"
    if run.problems:
        return f"No usable record in {where} ({run.problems[0]})."
    if run.processes:
        return f"No kernel was recorded in {where}: the program compiled and launched none."
    return f"No tpreport or tritonparse log was found in {where}."
