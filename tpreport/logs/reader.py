"""Reads logs into the model."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tpreport import parallel
from tpreport.errors import TpreportError
from tpreport.logs import files
from tpreport.logs.accounts import drop_second_accounts
from tpreport.logs.blocks import BLOCK, Block, split
from tpreport.logs.copies import drop_copies
from tpreport.logs.harvest import Harvest
from tpreport.logs.merge import Merger
from tpreport.logs.reruns import drop_superseded
from tpreport.logs.scan import scan
from tpreport.logs.sharing import Sharing
from tpreport.logs.thinning import drop_summarised
from tpreport.model import Blob, Problem, Run
from tpreport.progress import Progress, silent
from tpreport.wording import plural


def read_logs(
    paths: Sequence[Path], globs: Sequence[str] = (), all_runs: bool = False, progress: Progress = silent
) -> Run:
    """The kernels that match a glob, or all. Raises TpreportError if there is none."""
    merger = Merger()
    harvests = _harvests(paths, merger.run.blobs, progress)
    drop_copies(harvests)
    drop_summarised(harvests)
    drop_second_accounts(harvests)
    superseded = 0 if all_runs else drop_superseded(harvests)
    for harvest in harvests:
        merger.add(harvest)
    run = merger.finish()
    if superseded:
        run.notes.append(
            f"Left out: {plural(superseded, 'earlier run')}, superseded by a later run of the same command. "
            "--all-runs includes every run."
        )
    if not run.kernels:
        raise TpreportError(_nothing_found(paths, run))
    run.narrow(globs)
    if not run.kernels:
        raise TpreportError(f"No kernel matches {', '.join(globs)}; `tpreport info` lists them.")
    return run


def _harvests(paths: Sequence[Path], blobs: dict[str, Blob], progress: Progress) -> list[Harvest]:
    pieces = (piece for candidate in files.find(paths, blobs) for piece in split(candidate))
    sharing = Sharing()
    harvests: list[Harvest] = []
    for scanned in parallel.stream(_scan_all, _parcels(pieces)):
        harvests += map(sharing.share, scanned)
        progress("Reading", len(harvests), None)
    return harvests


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
