"""Writes a run's site into a staging folder."""

from pathlib import Path

from msgspec import Struct

from tpreport import parallel
from tpreport.analysis.changes import KernelChange
from tpreport.analysis.facts import KernelFacts
from tpreport.analysis.findings import findings
from tpreport.analysis.summary import KernelSummary, Report, environment_of, kernel_summary, report_of
from tpreport.analysis.survey import Survey, figures_only
from tpreport.compare.changes import compare
from tpreport.model import Kernel, Run
from tpreport.progress import Progress
from tpreport.reproducer.rendering import default_template
from tpreport.site import assets
from tpreport.site.blobs import SiteBlobs, copy_blobs
from tpreport.site.context import IndexPage, KernelPage, Site
from tpreport.site.folds import Folds
from tpreport.site.pages import index_html, kernel_html
from tpreport.site.rendering import compile_page_templates
from tpreport.site.reproducers import write_bundle, write_reproducers
from tpreport.site.study import study_run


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
        return self.blobs.bytes


def write_site(run: Run, baseline: Run | None, folder: Path, options: SiteOptions, progress: Progress) -> Written:
    survey = study_run(run, folder, progress)
    changes = compare(Survey(baseline, figures_only()), survey) if baseline else None
    blobs = copy_blobs(survey, folder, options.blob_budget)
    site = Site(folder, options.title, run, environment_of(run), blobs)
    summaries = _write_kernels(site, survey, changes or [], progress)
    report = report_of(run, site.environment, summaries, changes)
    site.write("index.html", index_html(IndexPage(site, report, options.notes)))
    site.write("report.json", report.to_json())
    site.write("assets/report.css", assets.stylesheet())
    site.write("assets/report.js", assets.script())
    site.write("assets/licences.txt", assets.licences())
    return Written(folder, report, blobs)


def _write_kernels(site: Site, survey: Survey, changes: list[KernelChange], progress: Progress) -> list[KernelSummary]:
    by_slug = {change.slug: change for change in changes}

    def write(kernel: Kernel) -> KernelSummary:
        return write_kernel(site, survey.facts(kernel), by_slug.get(kernel.slug))

    # Compiled once, before the workers fork.
    default_template()
    compile_page_templates()
    summaries = []
    for summary in parallel.spread(write, site.run.kernels):
        summaries.append(summary)
        progress("Writing", len(summaries), len(site.run.kernels))
    return summaries


def write_kernel(site: Site, facts: KernelFacts, change: KernelChange | None) -> KernelSummary:
    """Writes the kernel's page, and the files that only that page links to."""
    page = prepare_kernel(site, facts, change)
    folds = Folds(f"data/{facts.kernel.slug}.js")
    site.write(page.summary.page, kernel_html(page, folds))
    if folds.parts:
        site.write(folds.path, folds.script())
    return page.summary


def prepare_kernel(site: Site, facts: KernelFacts, change: KernelChange | None) -> KernelPage:
    """Writes the scripts first, as the page and report.json name only those that exist."""
    found = findings(facts)
    summary = kernel_summary(facts, found)
    reproducers = write_reproducers(site, facts, found)
    unwritten = {one.facts.variant.hash for one in reproducers if not one.script}
    for variant in summary.variants:
        if variant.hash in unwritten:
            variant.reproducer = None
    return KernelPage(
        site=site,
        kernel=facts,
        summary=summary,
        findings=found,
        reproducers=reproducers,
        bundle=write_bundle(site, facts, reproducers),
        change=change,
    )
