"""`tpreport.build`."""

from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct, structs

from tpreport import parallel
from tpreport.analysis.code import Code, analyse_code
from tpreport.analysis.survey import Survey, figures_only
from tpreport.compare.changes import KernelChange, compare
from tpreport.errors import TpreportError
from tpreport.ir.stages import Stages
from tpreport.logs.reader import Logs, Progress, StrPath
from tpreport.model import Kernel, Problem, Run, Variant
from tpreport.rendering import environment
from tpreport.reproducer.script import code_fingerprint
from tpreport.site import assets
from tpreport.site import output as destination
from tpreport.site.archive import write_zip
from tpreport.site.blobs import copy_blobs
from tpreport.site.kernel_page import Site, write_kernel
from tpreport.site.prepare import prepare
from tpreport.site.privacy import Scrubber
from tpreport.site.single_file import write_single_file
from tpreport.site.stage_data import data_path, stage_data, supplied_sources
from tpreport.site.summary import KernelSummary, Report, environment_of, report_of
from tpreport.wording import size

BLOB_BUDGET = 200 << 20
ATTACHMENT_LIMIT = 25_000_000  # GitHub's, for a file on an issue
PAGES_LIMIT = 1_000_000_000
REPOSITORY_FILE_LIMIT = 100 << 20


class Built(Struct):
    path: Path  # the file to open
    report: Report
    bytes: int
    tensor_bytes: int  # real tensor data in the report
    warnings: list[str]
    skipped: list[Problem]  # under their real file names

    def markdown(self) -> str:
        """A summary for a CI job's page."""
        return environment().get_template("summary.md.jinja").render(report=self.report, built=self)


def build(
    logs: Logs,
    output: StrPath = "site",
    *,
    kernels: str | Iterable[str] = (),
    title: str = "Triton report",
    notes: StrPath | None = None,
    baseline: Logs | None = None,
    source_root: StrPath | None = None,
    assemble: bool = False,
    blobs: bool = True,
    blob_budget: int = BLOB_BUDGET,
    keep_paths: bool = False,
    progress: Progress | None = None,
) -> Built:
    """Build the report of `logs` into a folder, a `.zip` or one `.html` file.

    The options are those of `tpreport build`; `notes` is the path of a Markdown file. Raises TpreportError for
    unusable input, and then leaves an earlier report as it was.
    """
    target, globs = Path(output), [kernels] if isinstance(kernels, str) else list(kernels)
    try:
        words = Path(notes).read_text(encoding="utf-8-sig", errors="replace") if notes else None
        with destination.staging(target) as folder:
            run, scrubber = prepare(logs, globs, assemble, keep_paths, source_root, progress)
            old = _baseline(baseline, globs, assemble, keep_paths, run) if baseline else None
            survey = _study(run, scrubber, folder, progress)
            site = Site(
                folder,
                title,
                run,
                environment_of(run),
                copy_blobs(survey, folder, blob_budget if blobs else None),
                scrubber,
            )
            report = _write_pages(site, survey, compare(old, survey) if old else None, words, progress)
            return _publish(site, report, target)
    except OSError as error:
        where = Path(error.filename or target)
        shown = target if destination.STAGING in str(where) else where
        raise TpreportError(f"{shown}: {error.strerror or error}.") from error


def _baseline(logs: Logs, globs: list[str], assemble: bool, keep_paths: bool, new: Run) -> Survey:
    run, scrubber = prepare(logs, (), assemble, keep_paths)
    run.narrow(globs)
    new.skipped_records += run.skipped_records
    new.problems += [structs.replace(problem, file=f"baseline {problem.file}") for problem in run.problems]
    return Survey(run, figures_only(scrubber.stage))


def _study(run: Run, scrubber: Scrubber, folder: Path, progress: Progress | None) -> Survey:
    """Each variant's IR is unpacked once, in a worker, which analyses it and writes it out."""

    def study(variant: Variant) -> Code:
        stages = Stages(variant, scrubber.stage)
        code = analyse_code(variant, stages)
        code.fingerprint = code_fingerprint(stages)
        if run.extra_sources:
            code.sources += supplied_sources(stages, code.sources, run.extra_sources)
        (folder / data_path(variant)).write_bytes(stage_data(variant, stages))
        return code

    (folder / "data").mkdir()
    return Survey(run, study, progress)


def _write_pages(
    site: Site, survey: Survey, changes: list[KernelChange] | None, notes: str | None, progress: Progress | None
) -> Report:
    by_slug = {change.slug: change for change in changes or ()}

    def write(kernel: Kernel) -> KernelSummary:
        return write_kernel(site, survey.facts(kernel), by_slug.get(kernel.slug))

    for name in environment().list_templates(["html", "jinja"]):  # compiled once, before the workers fork
        environment().get_template(name)
    summaries = []
    for summary in parallel.spread(write, site.run.kernels):
        summaries.append(summary)
        if progress:
            progress("Writing", len(summaries), len(site.run.kernels))
    report = report_of(site.run, site.scrubber, summaries, changes)
    site.write("index.html", site.render("index.html", root="", report=report, notes=notes))
    site.write("report.json", report.to_json())
    site.write("assets/report.css", assets.stylesheet())
    site.write("assets/report.js", assets.script())
    site.write("assets/licences.txt", assets.licences())
    return report


def _publish(site: Site, report: Report, target: Path) -> Built:
    tensor_bytes = sum(site.blobs.sizes.values())
    shrink = "--no-blobs or --kernel GLOB" if tensor_bytes else "--kernel GLOB"
    warnings = site.run.warnings
    if faulty := site.blobs.count("missing", "corrupt"):
        warnings.append(f"{faulty} tensor blobs are missing or corrupt; their reproducers use synthetic data.")
    if left := site.blobs.count("over the size budget"):
        warnings.append(f"{left} tensor blobs were left out for size; --blob-budget raises the limit.")
    if destination.is_file_output(target):
        file = site.folder.with_name("report")
        if target.suffix.lower() == ".zip":
            write_zip(file, site.folder, destination.listing(site.folder), destination.SIGNATURE)
        else:
            write_single_file(file, site.folder)
        total = file.stat().st_size
        if total > ATTACHMENT_LIMIT:
            warnings.append(f"At {size(total)} this is over GitHub's 25 MB attachment limit; {shrink} shrinks it.")
        destination.publish_file(file, target)
        return Built(target, report, total, tensor_bytes, warnings, site.run.problems)
    sizes = [(site.folder / name).stat().st_size for name in destination.listing(site.folder)]
    if sum(sizes) > PAGES_LIMIT or max(sizes) > REPOSITORY_FILE_LIMIT:
        warnings.append(f"The site is over GitHub Pages' limits (1 GB in all, 100 MiB a file); {shrink} shrinks it.")
    destination.publish_site(site.folder, target)
    return Built(target / "index.html", report, sum(sizes), tensor_bytes, warnings, site.run.problems)
