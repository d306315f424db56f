"""The parts that tables are made of. The class `n` marks a number, which is set to the right."""

from collections.abc import Callable

from msgspec import Struct

from tpreport.analysis.summary import KernelSummary, VariantSummary
from tpreport.wording import duration, plural, size

_BEFORE_ALL = -1


class Cell(Struct, frozen=True):
    text: str
    css: str = ""
    sort: float | str | None = None  # what a sortable table compares, if not the text
    note: str = ""  # in small print


class Pair(Struct):
    name: str
    value: str


class Tag(Struct):
    text: str
    css: str = ""


class Meter(Struct):
    percent: float
    css: str


def meter(fraction: float, *, strong: bool = True) -> Meter:
    return Meter(round(fraction * 100, 1), "fill" if strong else "faint")


def text_headings(*titles: str) -> list[Cell]:
    return [Cell(title) for title in titles]


def number_headings(*titles: str) -> list[Cell]:
    return [Cell(title, "n") for title in titles]


def number_cell(value: float | None, words: Callable[[float], str] = str, unknown: str = "not recorded") -> Cell:
    if value is None:
        return Cell(unknown, "n unknown", _BEFORE_ALL)
    return Cell(words(value), "n", value)


def spill_cell(spills: bool | None, spill_bytes: int | None) -> Cell:
    if spills is None:
        return number_cell(None)
    if not spills:
        return Cell("none", "n", 0)
    if spill_bytes:
        return Cell(size(spill_bytes), "n bad", spill_bytes)
    return Cell("yes", "n bad", 1)


def launches_cell(row: KernelSummary | VariantSummary) -> Cell:
    trials = plural(row.trial_launches, "trial") if row.trial_launches else ""
    return Cell(f"{row.launches:,}", "n", row.launches, trials)


FIGURE_HEADINGS = number_headings("Compile", "Registers", "Spills", "Shared", "Occupancy")


def figure_cells(row: KernelSummary | VariantSummary) -> list[Cell]:
    """In the order of FIGURE_HEADINGS."""
    return [
        number_cell(row.compile_ms, duration),
        number_cell(row.registers),
        spill_cell(row.spills, row.spill_bytes),
        number_cell(row.shared_bytes, size),
        number_cell(row.occupancy, "{:.0%}".format, unknown="unknown"),
    ]
