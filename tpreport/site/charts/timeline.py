"""A histogram of a kernel's launches over time."""

from tpreport.analysis.usage import Usage
from tpreport.site.charts.shapes import HEIGHT, WIDTH, Chart, Mark, Tick
from tpreport.wording import duration, plural

BARS = 60
FEWEST_LAUNCHES = 10


def timeline_chart(usage: Usage) -> Chart | None:
    if len(usage.timeline) < 2 or sum(usage.timeline.values()) < FEWEST_LAUNCHES:
        return None
    first = min(usage.timeline)
    slots = max(usage.timeline) - first + 1
    counts = [0] * BARS
    for slot, count in usage.timeline.items():
        counts[(slot - first) * BARS // slots] += count
    tallest = max(counts)
    return Chart(
        caption="Launches over time",
        x_ticks=[Tick(0.0, "first"), Tick(WIDTH, f"+{duration(slots * usage.slot_seconds * 1000)}")],
        y_ticks=[Tick(0, f"{tallest:,}"), Tick(HEIGHT, "0")],
        bars=[_bar(position, count, tallest) for position, count in enumerate(counts) if count],
    )


def _bar(position: int, count: int, tallest: int) -> Mark:
    top = (1 - count / tallest) * (HEIGHT - 1)  # the smallest bar can still be seen
    return Mark(position * WIDTH / BARS, round(top, 1), plural(count, "launch"))
