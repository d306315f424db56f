"""Reads logs and brings the run into the state that reports, tables and scripts show."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from tpreport.load.privacy import scrub
from tpreport.load.source_root import add_sources
from tpreport.logs.reader import read_logs
from tpreport.model import Problem, Run
from tpreport.progress import Progress, silent


class Losses(Struct):
    """What the reader passed over. Files have their real names here, so this is for the terminal only."""

    skipped: list[Problem]  # the first ones
    skipped_records: int
    warnings: list[str]


class Loaded(Struct):
    run: Run
    losses: Losses


def load(
    logs: Sequence[Path],
    kernels: Sequence[str] = (),
    *,
    all_runs: bool = False,
    assemble: bool = False,
    keep_paths: bool = False,
    source_root: Path | None = None,
    progress: Progress = silent,
) -> Loaded:
    """Unless `keep_paths` is set, the run that comes back holds nothing private, and has no way to the raw text."""
    run = read_logs(logs, kernels, all_runs, progress)
    losses = Losses(list(run.problems), run.skipped_records, run.warnings)
    if source_root:
        add_sources(run, source_root)
    if assemble:
        from tpreport.inspection.assemble import add_machine_code

        add_machine_code(run)
    if not keep_paths:
        scrub(run)
    return Loaded(run, losses)
