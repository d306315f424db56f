"""The table of all kernels."""

from msgspec import Struct

from tpreport.analysis.summary import KernelSummary
from tpreport.model.values import clip
from tpreport.site.context import IndexPage
from tpreport.site.sections import cells
from tpreport.site.sections.cells import Cell, Tag
from tpreport.site.sections.links import Link
from tpreport.site.sections.text import LONGEST_LABEL, shorten


class KernelRow(Struct):
    link: Link
    origin: str
    figures: list[Cell]
    finding_count: int
    rules: list[Tag]


class Kernels(Struct):
    headings: list[Cell]
    rows: list[KernelRow]
    from_tritonparse: bool


def build(page: IndexPage) -> Kernels:
    return Kernels(
        headings=[
            Cell("Kernel"),
            *cells.number_headings("Launches", "Variants"),
            *cells.FIGURE_HEADINGS,
            Cell("Findings"),
        ],
        rows=list(map(_row, page.report.kernels)),
        from_tritonparse="python" not in page.report.environment.versions,  # tpreport's own logs name it
    )


def _row(kernel: KernelSummary) -> KernelRow:
    return KernelRow(
        link=Link(clip(kernel.name), kernel.page),
        origin=shorten(_origin(kernel), LONGEST_LABEL),
        figures=[cells.launches_cell(kernel), cells.number_cell(len(kernel.variants)), *cells.figure_cells(kernel)],
        finding_count=len(kernel.findings),
        rules=[Tag(rule, severity) for rule, severity in kernel.rules.items()],
    )


def _origin(kernel: KernelSummary) -> str:
    if kernel.compile_ids:
        return f"graph {', '.join(kernel.compile_ids)}"
    return kernel.source or "no compile record"
