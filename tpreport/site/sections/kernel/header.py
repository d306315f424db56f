"""The top of a kernel's page."""

from msgspec import Struct

from tpreport.model.values import clip
from tpreport.site.context import KernelPage
from tpreport.site.sections.kernel.issue import issue_text
from tpreport.site.sections.text import distinct, listed
from tpreport.wording import plural

LONGEST_TITLE = 400


class Header(Struct):
    title: str
    facts: list[str]
    issue: str  # Markdown, for the button that copies it
    dry_targets: str


def build(page: KernelPage) -> Header:
    variants = page.kernel.kernel.variants
    return Header(
        title=clip(page.summary.name, LONGEST_TITLE),
        facts=_facts(page),
        issue=issue_text(page),
        dry_targets=listed(distinct(variant.target for variant in variants if variant.dry)),
    )


def _facts(page: KernelPage) -> list[str]:
    summary = page.summary
    source = [clip(summary.source)] if summary.source else []
    launches = plural(summary.launches, "launch")
    if summary.trial_launches:
        launches += f", {summary.trial_launches:,} of them autotune trials"
    targets = distinct(variant.target for variant in summary.variants)
    return [*source, plural(len(summary.variants), "variant"), launches, *map(clip, targets)]
