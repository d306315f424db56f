"""Writes a run's site into a staging folder, and then puts it in place."""

from pathlib import Path

from msgspec import Struct

from tpreport import parallel
from tpreport.analysis.changes import KernelChange
from tpreport.analysis.summary import KernelSummary, Report, environment_of, report_of
from tpreport.analysis.survey import Survey, figures_only
from tpreport.compare.changes import compare
from tpreport.model import Kernel, Run
from tpreport.progress import Progress
from tpreport.reproducer.rendering import default_template
from tpreport.site import assets
from tpreport.site import output as destination
from tpreport.site.archive import write_zip
from tpreport.site.blobs import SiteBlobs, copy_blobs
from tpreport.site.kernel_page import Site, write_kernel
from tpreport.site.rendering import environment
from tpreport.site.single_file import write_single_file
from tpreport.site.study import study_run
from tpreport.wording import size

ATTACHMENT_LIMIT = 25_000_000  # GitHub's, for a file on an issue
PAGES_LIMIT = 1_000_000_000
REPOSITORY_FILE_LIMIT = 100 << 20


class SiteOptions(Struct):
    title: str
    notes: str | None  # Markdown for the index
    blob_budget: int | None  # None leaves all blobs out


class Written(Struct):
    folder: Path
    report: Report
    blobs: SiteBlobs

    @property
    def tensor_bytes(self) -> int:
        return sum(self.blobs.sizes.values())


class Published(Struct):
    path: Path  # the file to open
    bytes: int
    warnings: list[str]


def write_site(run: Run, baseline: Run | None, folder: Path, options: SiteOptions, progress: Progress) -> Written:
    survey = study_run(run, folder, progress)
    changes = compare(Survey(baseline, figures_only()), survey) if baseline else None
    site = Site(folder, options.title, run, environment_of(run), copy_blobs(survey, folder, options.blob_budget))
    return Written(folder, _write_pages(site, survey, changes, options.notes, progress), site.blobs)


def job_summary(report: Report, tensor_bytes: int) -> str:
    return environment().get_template("summary.md.jinja").render(report=report, built={"tensor_bytes": tensor_bytes})


def _write_pages(
    site: Site, survey: Survey, changes: list[KernelChange] | None, notes: str | None, progress: Progress
) -> Report:
    by_slug = {change.slug: change for change in changes or ()}

    def write(kernel: Kernel) -> KernelSummary:
        return write_kernel(site, survey.facts(kernel), by_slug.get(kernel.slug))

    default_template()
    for name in environment().list_templates(["html", "jinja"]):  # compiled once, before the workers fork
        environment().get_template(name)
    summaries = []
    for summary in parallel.spread(write, site.run.kernels):
        summaries.append(summary)
        progress("Writing", len(summaries), len(site.run.kernels))
    report = report_of(site.run, site.environment, summaries, changes)
    site.write("index.html", site.render("index.html", root="", report=report, notes=notes))
    site.write("report.json", report.to_json())
    site.write("assets/report.css", assets.stylesheet())
    site.write("assets/report.js", assets.script())
    site.write("assets/licences.txt", assets.licences())
    return report


def publish(site: Written, target: Path) -> Published:
    shrink = "--no-blobs or --kernel GLOB" if site.tensor_bytes else "--kernel GLOB"
    warnings = []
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
        return Published(target, total, warnings)
    sizes = [(site.folder / name).stat().st_size for name in destination.listing(site.folder)]
    if sum(sizes) > PAGES_LIMIT or max(sizes) > REPOSITORY_FILE_LIMIT:
        warnings.append(f"The site is over GitHub Pages' limits (1 GB in all, 100 MiB a file); {shrink} shrinks it.")
    destination.publish_site(site.folder, target)
    return Published(target / "index.html", sum(sizes), warnings)
