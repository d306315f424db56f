"""Writes one kernel's page, its reproducers and its bundle."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from tpreport.analysis.changes import KernelChange
from tpreport.analysis.facts import KernelFacts, VariantFacts
from tpreport.analysis.findings import Finding, findings
from tpreport.analysis.launch_diff import MOST_RANGES, call_site
from tpreport.analysis.specialisation import label
from tpreport.analysis.summary import Environment, KernelSummary, kernel_summary
from tpreport.hardware import is_amd
from tpreport.model import Run
from tpreport.reproducer.rendering import render
from tpreport.reproducer.script import NO_SCRIPT, Script, compose
from tpreport.site import assets, charts, tables
from tpreport.site.archive import write_zip
from tpreport.site.blobs import SiteBlobs
from tpreport.site.rendering import environment
from tpreport.site.stage_data import data_path, data_script, deflated

MOST_STACKS = 8


class Site(Struct):
    """What all pages share."""

    folder: Path
    title: str
    run: Run
    environment: Environment
    blobs: SiteBlobs

    def write(self, name: str, content: str | bytes) -> None:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)

    def render(self, template: str, **context: Any) -> str:
        return environment().get_template(template).render(site=self, icon=assets.icon, **context)


class Folds(Struct):
    """The contents of a page's folded sections that did not fit into the page itself."""

    path: str
    room: int = 150_000  # characters
    parts: list[str] = []

    def defer(self, html: str) -> int | None:
        if len(html) <= self.room:
            self.room -= len(html)
            return None
        self.parts.append(deflated(html.encode(errors="replace")))
        return len(self.parts) - 1


class Reproducer(Struct):
    facts: VariantFacts
    path: str = ""
    script: Script | None = None
    text: str = ""
    problem: str = ""


def write_kernel(site: Site, facts: KernelFacts, change: KernelChange | None) -> KernelSummary:
    found = findings(facts)
    summary = kernel_summary(facts, found)
    reproducers = _write_reproducers(site, facts, found)
    unwritten = {one.facts.variant.hash for one in reproducers if not one.script}
    for variant in summary.variants:
        variant.reproducer = None if variant.hash in unwritten else variant.reproducer
    sources = list(dict.fromkeys(source for one in facts.variants for source in one.code.sources))
    numbers = {source: at for at, source in enumerate(sources)}
    lead = reproducers[0].facts if reproducers else next(iter(facts.used), None)
    explorer = [
        {
            "id": one.variant.id,
            "data": data_path(one.variant),
            "sources": [numbers[source] for source in one.code.sources],
        }
        for one in facts.variants
    ]
    stacks = sorted(facts.usage.stacks.items(), key=lambda item: -item[1])
    folds = Folds(f"data/{facts.kernel.slug}.js")
    shared = {"kernel": facts, "summary": summary, "findings": found, "reproducers": reproducers}
    page = site.render(
        "kernel.html", **shared, root="../", folds=folds, change=change, sources=sources, lead=lead, explorer=explorer,
        bundle=_write_bundle(site, facts, reproducers), issue=site.render("issue.md.jinja", **shared),
        stacks=stacks[:MOST_STACKS], more_stacks=len(stacks[MOST_STACKS:]),
        charts=charts, tables=tables, label=label, is_amd=is_amd, call_site=call_site, most_ranges=MOST_RANGES,
    )  # fmt: skip
    site.write(summary.page, page)
    if folds.parts:
        site.write(folds.path, data_script(folds.path, {"parts": folds.parts}))
    return summary


def _write_reproducers(site: Site, kernel: KernelFacts, found: list[Finding]) -> list[Reproducer]:
    """Those of variants with errors first, then the most launched."""
    failed = {finding.variant for finding in found if finding.severity == "error"}
    chosen = sorted(
        (one for one in kernel.variants if one.has_script),
        key=lambda one: (one.variant.hash not in failed, -one.use.real),
    )
    written = []
    for facts in chosen:
        try:
            script = compose(site.run, facts, facts.use.example, site.blobs.states)
        except NO_SCRIPT as reason:
            written.append(Reproducer(facts, problem=str(reason)))
            continue
        path, text = (
            f"reproducers/{kernel.kernel.script_name(facts.variant)}",
            render(script),
        )
        site.write(path, text)
        written.append(Reproducer(facts, path, script, text))
    return written


def _write_bundle(site: Site, kernel: KernelFacts, reproducers: list[Reproducer]) -> str | None:
    blobs = {site.blobs.paths[digest]: None for one in reproducers if one.script for digest in one.script.blobs}
    if not blobs:
        return None
    path = f"reproducers/{kernel.kernel.slug}.zip"
    write_zip(site.folder / path, site.folder, [*(one.path for one in reproducers if one.script), *blobs])
    return path
