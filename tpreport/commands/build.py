"""`tpreport build` and `tpreport.build`."""

from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct, structs

from tpreport import parallel
from tpreport.analysis.summary import Report
from tpreport.commands.arguments import BLOB_BUDGET, Logs, StrPath, as_globs, as_paths
from tpreport.errors import TpreportError
from tpreport.load.loader import Loaded, load
from tpreport.model import Problem, Run
from tpreport.progress import Progress, silent
from tpreport.site import output as destination
from tpreport.site.job_summary import job_summary
from tpreport.site.publishing import publish
from tpreport.site.writer import SiteOptions, write_site


class Built(Struct):
    path: Path  # the file to open
    report: Report
    bytes: int
    tensor_bytes: int  # real tensor data in the report
    warnings: list[str]
    skipped: list[Problem]  # under their real file names

    def markdown(self) -> str:
        """A summary for a CI job's page."""
        return job_summary(self.report, self.tensor_bytes)


class BuildRequest(Struct, kw_only=True):
    logs: list[Path]
    output: Path
    kernels: list[str]
    title: str
    notes: Path | None
    baseline: list[Path]
    source_root: Path | None
    all_runs: bool
    assemble: bool
    blob_budget: int | None  # None leaves all blobs out
    keep_paths: bool
    progress: Progress


def build(
    logs: Logs,
    output: StrPath = "site",
    *,
    kernels: str | Iterable[str] = (),
    title: str = "Triton report",
    notes: StrPath | None = None,
    baseline: Logs | None = None,
    source_root: StrPath | None = None,
    all_runs: bool = False,
    assemble: bool = False,
    blobs: bool = True,
    blob_budget: int = BLOB_BUDGET,
    keep_paths: bool = False,
    progress: Progress = silent,
) -> Built:
    """Build the report of `logs` into a folder, a `.zip` or one `.html` file.

    The options are those of `tpreport build`; `notes` is the path of a Markdown file. Raises TpreportError for
    unusable input, and then leaves an earlier report as it was.
    """
    request = BuildRequest(
        logs=as_paths(logs),
        output=Path(output),
        kernels=as_globs(kernels),
        title=title,
        notes=Path(notes) if notes else None,
        baseline=as_paths(baseline) if baseline else [],
        source_root=Path(source_root) if source_root else None,
        all_runs=all_runs,
        assemble=assemble,
        blob_budget=blob_budget if blobs else None,
        keep_paths=keep_paths,
        progress=progress,
    )
    try:
        if progress is not silent:  # the callback lives in this process
            return _build(request)
        return parallel.where_forking_is_safe(_build, request)
    except OSError as error:
        where = Path(error.filename or request.output)
        shown = request.output if destination.STAGING in str(where) else where
        raise TpreportError(f"{shown}: {error.strerror or error}.") from error


def _build(request: BuildRequest) -> Built:
    notes = request.notes.read_text(encoding="utf-8-sig", errors="replace") if request.notes else None
    with destination.staging(request.output) as folder:
        loaded = load(
            request.logs,
            request.kernels,
            all_runs=request.all_runs,
            assemble=request.assemble,
            keep_paths=request.keep_paths,
            source_root=request.source_root,
            progress=request.progress,
        )
        baseline = _load_baseline(request, loaded) if request.baseline else None
        options = SiteOptions(request.title, notes, request.blob_budget)
        written = write_site(loaded.run, baseline, folder, options, request.progress)
        published = publish(written, request.output)
    warnings = loaded.losses.warnings + published.warnings
    return Built(published.path, written.report, published.bytes, written.tensor_bytes, warnings, loaded.losses.skipped)


def _load_baseline(request: BuildRequest, current: Loaded) -> Run:
    """What the baseline lost is added to the current run's losses, as it makes the comparison less complete."""
    baseline = load(
        request.baseline, all_runs=request.all_runs, assemble=request.assemble, keep_paths=request.keep_paths
    )
    baseline.run.narrow(request.kernels)
    current.run.skipped_records += baseline.run.skipped_records
    current.run.problems += map(_of_baseline, baseline.run.problems)
    current.losses.skipped += map(_of_baseline, baseline.losses.skipped)
    return baseline.run


def _of_baseline(problem: Problem) -> Problem:
    return structs.replace(problem, file=f"baseline {problem.file}")
