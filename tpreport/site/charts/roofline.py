"""Estimated throughput against arithmetic intensity, under the GPU's roof. Both axes are logarithmic."""

import math

from tpreport.analysis.estimates import estimate
from tpreport.analysis.facts import KernelFacts
from tpreport.hardware import peaks
from tpreport.site.charts.shapes import HEIGHT, WIDTH, Chart, Mark, Tick
from tpreport.wording import duration

_LEAST_INTENSITY, _MOST_INTENSITY = 0.01, 10_000  # FLOP per byte
_LEAST_TFLOPS, _MOST_TFLOPS = 0.001, 10_000
_IMPLAUSIBLE_MICROSECONDS = 1e15


def roofline_chart(kernel: KernelFacts, gpus: list[str]) -> Chart | None:
    dots = _dots(kernel)
    if not dots:
        return None
    roof = _roof(gpus)
    about_roof = "the roof is the 16-bit matrix peak" if roof else "this GPU's roof is unknown"
    return Chart(
        caption=f"Estimated TFLOP/s against FLOP per byte; {about_roof}",
        x_ticks=[Tick(_x(intensity), f"{intensity:g}") for intensity in (0.01, 1, 100, 10_000)],
        y_ticks=[Tick(_y(tflops), f"{tflops:g}") for tflops in (0.001, 1, 1000)],
        line=roof,
        dots=dots,
    )


def _dots(kernel: KernelFacts) -> list[Mark]:
    dots = []
    for call, (count, total_us) in kernel.usage.timings.items():
        facts = kernel.by_hash.get(call.variant or "")
        work = estimate(facts.code.costs, call) if facts else None
        if not work or not work.intensity:
            continue
        if work.intensity > 0 and work.flops > 0 and 0 < total_us < _IMPLAUSIBLE_MICROSECONDS:
            tflops = work.flops * count / total_us / 1e6
            label = f"grid {call.grid}: {duration(total_us / count / 1000)}, about {tflops:.3g} TFLOP/s"
            dots.append(Mark(_x(work.intensity), _y(tflops), label))
    return dots


def _roof(gpus: list[str]) -> str:
    peak = peaks(gpus[0]) if len(gpus) == 1 else None
    if not peak:
        return ""
    tflops, terabytes_per_second = peak
    return (
        f"M{_x(_LEAST_INTENSITY)} {_y(_LEAST_INTENSITY * terabytes_per_second)}"
        f"L{_x(tflops / terabytes_per_second)} {_y(tflops)}"
        f"L{_x(_MOST_INTENSITY)} {_y(tflops)}"
    )


def _x(intensity: float) -> float:
    return round(_along(intensity, _LEAST_INTENSITY, _MOST_INTENSITY) * WIDTH, 1)


def _y(tflops: float) -> float:
    return round((1 - _along(tflops, _LEAST_TFLOPS, _MOST_TFLOPS)) * HEIGHT, 1)


def _along(value: float, least: float, most: float) -> float:
    """How far along a logarithmic axis the value lies, from 0 to 1."""
    decades = math.log10(value) - math.log10(least)
    return min(max(decades / math.log10(most / least), 0), 1)
