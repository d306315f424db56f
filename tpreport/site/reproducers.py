"""Writes one kernel's scripts, and the bundle of them with their blobs."""

from tpreport.analysis.facts import KernelFacts, VariantFacts
from tpreport.analysis.findings import Finding
from tpreport.reproducer.namespace import Incomplete
from tpreport.reproducer.rendering import render
from tpreport.reproducer.script import compose
from tpreport.site.archive import write_zip
from tpreport.site.context import Reproducer, Site


def write_reproducers(site: Site, kernel: KernelFacts, findings: list[Finding]) -> list[Reproducer]:
    """Those of variants with errors first, then the most launched."""
    failed = {finding.variant for finding in findings if finding.severity == "error"}
    chosen = [facts for facts in kernel.variants if facts.has_script]
    chosen.sort(key=lambda facts: (facts.variant.hash not in failed, -facts.use.real))
    return [_write_reproducer(site, kernel, facts) for facts in chosen]


def _write_reproducer(site: Site, kernel: KernelFacts, facts: VariantFacts) -> Reproducer:
    try:
        script = compose(site.run, facts, facts.use.example, site.blobs.states)
    except Incomplete as reason:
        return Reproducer(facts, problem=str(reason))
    path = f"reproducers/{kernel.kernel.script_name(facts.variant)}"
    text = render(script)
    site.write(path, text)
    return Reproducer(facts, path, script, text)


def write_bundle(site: Site, kernel: KernelFacts, reproducers: list[Reproducer]) -> str | None:
    """Its path, or None if no script needs a blob."""
    scripts = {one.path: one.script for one in reproducers if one.script}
    blobs = dict.fromkeys(site.blobs.paths[digest] for script in scripts.values() for digest in script.blobs)
    if not blobs:
        return None
    path = f"reproducers/{kernel.kernel.slug}.zip"
    write_zip(site.folder / path, site.folder, [*scripts, *blobs])
    return path
