"""What varied and what stayed the same across a kernel's launches."""

from msgspec import Struct

from tpreport.analysis.launch_diff import LaunchDiff
from tpreport.analysis.tallies import MOST_RANGES, Tallies, Tally
from tpreport.analysis.usage import Usage
from tpreport.model.values import clip
from tpreport.site.charts.roofline import roofline_chart
from tpreport.site.charts.shapes import Chart
from tpreport.site.charts.timeline import timeline_chart
from tpreport.site.context import KernelPage
from tpreport.site.sections.cells import Cell, Pair, number_cell, number_headings, text_headings
from tpreport.site.sections.text import LONGEST_NAME, figure
from tpreport.wording import plural


class FieldValue(Struct):
    text: str
    count: str
    launches: str


class VariedField(Struct):
    name: str
    values: list[FieldValue]
    others: str


class Comparison(Struct, kw_only=True):
    headings: list[Cell]
    distinct: list[list[Cell]]
    unlisted: str  # how many launches are of kinds that the table lacks, if any
    varied_count: str
    varied: list[VariedField]
    same_count: str
    same: list[Pair]


class Launches(Struct, kw_only=True):
    total: str
    captured: str  # how many went into a CUDA graph, if any
    replayed: str
    thinned: str
    real: Comparison | None
    trial_count: str
    trials: Comparison | None
    charts: list[Chart]


def build(page: KernelPage) -> Launches:
    usage = page.kernel.usage
    captured = sum(use.captured for use in usage.variants.values())
    charts = [timeline_chart(usage), roofline_chart(page.kernel, page.site.environment.gpus)]
    return Launches(
        total=_total(usage),
        captured=figure(captured) if captured else "",
        replayed=figure(usage.replayed) if usage.replayed else "",
        thinned=figure(usage.thinned) if usage.thinned else "",
        real=_comparison(usage.real),
        trial_count=plural(usage.trials.count, "autotune trial"),
        trials=_comparison(usage.trials),
        charts=[chart for chart in charts if chart],
    )


def _total(usage: Usage) -> str:
    text = plural(usage.real.count, "launch")
    if usage.trials.count:
        text += " outside autotuning"
    if usage.real.count > 1 and not usage.real.varied and not usage.thinned:
        text += ", all alike"
    return text


def _comparison(diff: LaunchDiff) -> Comparison | None:
    if not diff.count:
        return None
    varied, same = diff.varied, diff.same
    names = [clip(name, LONGEST_NAME) for name in varied]
    return Comparison(
        headings=number_headings("Count") + text_headings("Launch numbers", *names),
        distinct=[_distinct_row(tally, list(varied)) for tally in diff.distinct.kept.values()],
        unlisted=plural(diff.distinct.others, "launch") if diff.distinct.others else "",
        varied_count=plural(len(varied), "field"),
        varied=[_varied_field(name, tallies) for name, tallies in zip(names, varied.values())],
        same_count=plural(len(same), "field"),
        same=[Pair(clip(name, LONGEST_NAME), text) for name, text in same.items()],
    )


def _distinct_row(tally: Tally, fields: list[str]) -> list[Cell]:
    values = [Cell(tally.words.get(name, ""), "whole") for name in fields]
    return [number_cell(tally.count, figure), Cell(_launch_numbers(tally), "whole"), *values]


def _varied_field(name: str, tallies: Tallies) -> VariedField:
    values = [FieldValue(tally.words, figure(tally.count), _launch_numbers(tally)) for tally in tallies.kept.values()]
    return VariedField(name, values, _other_values(tallies))


def _other_values(tallies: Tallies) -> str:
    if not tallies.others:
        return ""
    text = f"other values ×{tallies.others:,}"
    if tallies.span:
        least, most = tallies.span
        text += f"; all lie from {least} to {most}"
    return text


def _launch_numbers(tally: Tally) -> str:
    ranges = [str(first) if first == last else f"{first}–{last}" for first, last in tally.ranges[:MOST_RANGES]]
    if len(tally.ranges) > MOST_RANGES:
        ranges.append("…")
    return ", ".join(ranges)
