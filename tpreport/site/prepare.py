"""Reads logs and brings the run into the state that reports, tables and scripts show."""

from collections.abc import Iterable
from pathlib import Path

from tpreport.logs.reader import Logs, Progress, StrPath, read
from tpreport.model import Run
from tpreport.site.privacy import Scrubber, scrubber_for
from tpreport.site.source_root import add_sources


def prepare(
    logs: Logs,
    kernels: Iterable[str],
    assemble: bool,
    keep_paths: bool,
    source_root: StrPath | None = None,
    progress: Progress | None = None,
) -> tuple[Run, Scrubber]:
    run = read(logs, kernels=kernels, progress=progress)
    if source_root:
        add_sources(run, Path(source_root))
    if assemble:
        from tpreport.capture.assemble import assemble as add_machine_code

        add_machine_code(run)
    return run, scrubber_for(run, keep_paths)
