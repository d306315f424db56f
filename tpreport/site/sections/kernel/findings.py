"""What is wrong with a kernel, and what to try."""

from markupsafe import Markup
from msgspec import Struct

from tpreport.analysis.facts import KernelFacts
from tpreport.analysis.findings import Finding
from tpreport.model.values import clip
from tpreport.site.context import KernelPage
from tpreport.site.markdown import code_spans, explanation
from tpreport.site.sections.cells import Tag
from tpreport.site.sections.links import SourceLink, source_link

MOST_SHOWN = 30
MOST_OPEN = 3
MOST_VARIANTS_NAMED = 4
LONGEST_DETAIL = 30_000


class Entry(Struct, kw_only=True):
    css: str  # the kind of Material admonition
    open: bool
    tag: Tag
    message: Markup
    variants: str
    places: list[SourceLink | None]
    advice: Markup
    detail: str
    explanation: Markup


class Findings(Struct):
    entries: list[Entry]
    all_clear: bool  # there was code to look at, and nothing was found
    more: int
    problems: list[str]  # analyses that could not be done


def build(page: KernelPage) -> Findings:
    kernel = page.kernel
    groups = _grouped(page.findings)
    entries = [_entry(kernel, group, position) for position, group in enumerate(groups[:MOST_SHOWN])]
    return Findings(
        entries=entries,
        all_clear=bool(kernel.variants) and not entries,
        more=len(groups) - len(entries),
        problems=[
            f"Variant {facts.variant.id}: {clip(problem)}"
            for facts in kernel.variants
            for problem in facts.code.problems
        ],
    )


def _grouped(findings: list[Finding]) -> list[list[Finding]]:
    """Findings that differ only in their variant are shown as one."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.rule, finding.message, finding.places), []).append(finding)
    return list(groups.values())


def _entry(kernel: KernelFacts, group: list[Finding], position: int) -> Entry:
    finding = group[0]
    facts = kernel.by_hash.get(finding.variant or "")
    return Entry(
        css="failure" if finding.severity == "error" else finding.severity,
        open=position < MOST_OPEN and finding.severity != "info",
        tag=Tag(finding.rule, finding.severity),
        message=code_spans(finding.message),
        variants=_variants(kernel, group) if len(kernel.variants) > 1 else "",
        places=[source_link(facts, place) for place in finding.places] if facts else [],
        advice=code_spans(finding.advice),
        detail=clip(finding.detail, LONGEST_DETAIL),
        explanation=explanation(finding.rule),
    )


def _variants(kernel: KernelFacts, group: list[Finding]) -> str:
    hashes = [finding.variant for finding in group if finding.variant]
    words = [kernel.by_hash[digest].variant.id for digest in hashes[:MOST_VARIANTS_NAMED] if digest in kernel.by_hash]
    if len(hashes) > MOST_VARIANTS_NAMED:
        words.append(f"and {len(hashes) - MOST_VARIANTS_NAMED} more")
    return " ".join(words)
