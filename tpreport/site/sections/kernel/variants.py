"""The table of a kernel's variants, and why each exists."""

from markupsafe import Markup
from msgspec import Struct

from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.specialisation import label
from tpreport.analysis.summary import VariantSummary
from tpreport.model.values import clip
from tpreport.site.context import KernelPage
from tpreport.site.markdown import code_spans
from tpreport.site.sections import cells
from tpreport.site.sections.cells import Cell, Tag
from tpreport.site.sections.links import Link, variant_link
from tpreport.site.sections.text import LONGEST_LABEL

MOST_TRAITS = 8
MOST_REASONS = 8
MOST_LAID_OUT_AT_ONCE = 40


class Row(Struct):
    link: Link
    muted: bool
    tag: Tag | None
    why: Markup
    cells: list[Cell]


class Variants(Struct):
    long: bool  # the browser lays the table out only when it comes into view
    headings: list[Cell]
    rows: list[Row]


def build(page: KernelPage) -> Variants | None:
    kernel = page.kernel
    if not kernel.variants:
        return None
    traits = kernel.varying[:MOST_TRAITS]
    return Variants(
        long=len(kernel.variants) > MOST_LAID_OUT_AT_ONCE,
        headings=[
            *cells.text_headings("Variant", "Why it exists", *(clip(name, LONGEST_LABEL) for name in traits)),
            *cells.number_headings("Launches"),
            *cells.FIGURE_HEADINGS,
        ],
        rows=[_row(facts, summary, traits) for facts, summary in zip(kernel.variants, page.summary.variants)],
    )


def _row(facts: VariantFacts, summary: VariantSummary, traits: list[str]) -> Row:
    why = code_spans("; ".join(facts.reasons[:MOST_REASONS]))
    if len(facts.reasons) > MOST_REASONS:
        why += "; …"
    trait_cells = [_trait_cell(facts, name) for name in traits]
    return Row(
        link=variant_link(facts),
        muted=facts.role == "trial",
        tag=_tag(summary),
        why=why,
        cells=[*trait_cells, cells.launches_cell(summary), *cells.figure_cells(summary)],
    )


def _tag(summary: VariantSummary) -> Tag | None:
    if summary.error:
        return Tag("failed", "error")
    if summary.role == "trial":
        return Tag("trial")
    return None


def _trait_cell(facts: VariantFacts, name: str) -> Cell:
    text = label(facts.traits[name]) if name in facts.traits else ""
    return Cell(clip(text, LONGEST_LABEL), "whole")
