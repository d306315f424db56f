"""What the builders of page sections work from."""

from pathlib import Path

from msgspec import Struct

from tpreport.analysis.changes import KernelChange
from tpreport.analysis.facts import KernelFacts, VariantFacts
from tpreport.analysis.findings import Finding
from tpreport.analysis.summary import Environment, KernelSummary, Report
from tpreport.model import Run
from tpreport.model.variants import short_id
from tpreport.reproducer.script import Script
from tpreport.site.blobs import SiteBlobs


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


class Reproducer(Struct):
    """A variant's script as it was written into the site, or the problem that kept it from being written."""

    facts: VariantFacts
    path: str = ""
    script: Script | None = None
    text: str = ""
    problem: str = ""


class KernelPage(Struct, kw_only=True):
    site: Site
    kernel: KernelFacts
    summary: KernelSummary
    findings: list[Finding]
    reproducers: list[Reproducer]
    bundle: str | None  # the path of the zip of scripts and their blobs
    change: KernelChange | None  # from the baseline

    @property
    def lead(self) -> VariantFacts:
        """The variant that the page shows first. The kernel must have one."""
        return self.reproducers[0].facts if self.reproducers else self.kernel.used[0]

    def variant_id(self, digest: str) -> str:
        """A launch may name a variant whose compilation is not in the logs."""
        facts = self.kernel.by_hash.get(digest)
        return facts.variant.id if facts else short_id(digest)


class IndexPage(Struct):
    site: Site
    report: Report
    notes: str | None  # the user's Markdown
