"""The findings that belong to no one kernel."""

from markupsafe import Markup
from msgspec import Struct

from tpreport.analysis.report import RunFindingSummary
from tpreport.model.values import clip
from tpreport.site.context import IndexPage
from tpreport.site.markdown import code_spans, explanation
from tpreport.site.sections.cells import Tag
from tpreport.site.sections.links import Link

MOST_SHOWN = 30
MOST_OPEN = 3
MOST_SUSPECTS = 50
LONGEST_DETAIL = 30_000


class Suspect(Struct):
    kernel: Link
    launches: str


class Entry(Struct, kw_only=True):
    css: str  # the kind of Material admonition
    open: bool
    tag: Tag
    message: Markup
    suspects: list[Suspect]
    more_suspects: int
    advice: Markup
    detail: str
    explanation: Markup


class Findings(Struct):
    entries: list[Entry]
    more: int


def build(page: IndexPage) -> Findings | None:
    findings = page.report.findings
    if not findings:
        return None
    entries = [_entry(finding, position) for position, finding in enumerate(findings[:MOST_SHOWN])]
    return Findings(entries, more=len(findings) - len(entries))


def _entry(finding: RunFindingSummary, position: int) -> Entry:
    suspects = [Suspect(Link(clip(one.name), one.page), one.numbers) for one in finding.suspects[:MOST_SUSPECTS]]
    return Entry(
        css="failure" if finding.severity == "error" else finding.severity,
        open=position < MOST_OPEN and finding.severity != "info",
        tag=Tag(finding.rule, finding.severity),
        message=code_spans(finding.message),
        suspects=suspects,
        more_suspects=len(finding.suspects) - len(suspects),
        advice=code_spans(finding.advice),
        detail=clip(finding.detail, LONGEST_DETAIL),
        explanation=explanation(finding.rule),
    )
