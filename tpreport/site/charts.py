"""The geometry of the inline SVG charts. Each is drawn in a box of WIDTH by HEIGHT."""

import math
from functools import lru_cache
from typing import NamedTuple

from tpreport.analysis.estimates import estimate
from tpreport.analysis.facts import KernelFacts, VariantFacts
from tpreport.analysis.occupancy import occupancy
from tpreport.analysis.usage import Usage
from tpreport.hardware import ARCHITECTURES, peaks
from tpreport.wording import duration, plural

WIDTH, HEIGHT = 300, 100
BARS = 60


class Mark(NamedTuple):
    x: float
    y: float
    label: str


class Chart(NamedTuple):
    caption: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    line: str = ""
    dots: tuple[Mark, ...] = ()
    bars: tuple[Mark, ...] = ()


def occupancy_chart(facts: VariantFacts) -> Chart | None:
    used, target = facts.code.resources, facts.variant.target or ""
    if not used.occupancy or not used.occupancy.blocks:
        return None
    most = ARCHITECTURES[target].most_registers
    label = f"{used.registers} registers: {used.occupancy.warps} warps"
    dot = Mark(
        round(min((used.registers or 0) / most, 1) * WIDTH, 1), round((1 - used.occupancy.fraction) * HEIGHT, 1), label
    )
    return Chart(
        "Occupancy against registers per thread",
        [(WIDTH * part / 4, str(round(most * part / 4))) for part in range(5)],
        [(0, "100%"), (HEIGHT / 2, "50%"), (HEIGHT, "0")],
        _steps(target, used.shared_bytes or 0, used.num_warps or 1),
        (dot,),
    )


@lru_cache(256)
def _steps(target: str, shared: int, num_warps: int) -> str:
    arch = ARCHITECTURES[target]
    ends = {}
    for registers in range(8, arch.most_registers + 8, 8):
        held = occupancy(target, registers, shared, num_warps)
        ends[(1 - (held.fraction if held else 0)) * HEIGHT] = min(registers / arch.most_registers, 1) * WIDTH
    return f"M0 {next(iter(ends)):.1f}" + "".join(f"V{y:.1f}H{x:.1f}" for y, x in ends.items())


def timeline_chart(usage: Usage) -> Chart | None:
    if len(usage.timeline) < 2 or sum(usage.timeline.values()) < 10:
        return None
    first, slots = min(usage.timeline), max(usage.timeline) - min(usage.timeline) + 1
    counts = [0] * BARS
    for slot, count in usage.timeline.items():
        counts[(slot - first) * BARS // slots] += count
    tallest = max(counts)
    bars = (
        Mark(at * WIDTH / BARS, round((1 - n / tallest) * (HEIGHT - 1), 1), plural(n, "launch"))
        for at, n in enumerate(counts)
        if n
    )
    ticks = [(0.0, "first"), (WIDTH, f"+{duration(slots * usage.slot_seconds * 1000)}")]
    return Chart("Launches over time", ticks, [(0, f"{tallest:,}"), (HEIGHT, "0")], bars=tuple(bars))


def roofline_chart(kernel: KernelFacts, gpus: list[str]) -> Chart | None:
    """Intensity runs from 0.01 to 10,000 FLOP per byte, and throughput from 1 GFLOP/s to 10 PFLOP/s."""

    def at(intensity: float, tflops: float) -> tuple[float, float]:
        x, y = (math.log10(intensity) + 2) / 6, (4 - math.log10(tflops)) / 7
        return round(min(max(x, 0), 1) * WIDTH, 1), round(min(max(y, 0), 1) * HEIGHT, 1)

    costs = {facts.variant.hash: facts.code.costs for facts in kernel.variants}
    dots = []
    for call, (count, total) in kernel.usage.timings.items():
        work = estimate(costs.get(call.variant or "", []), call)
        if work and work.intensity and min(work.intensity, work.flops, total) > 0 and total < 1e15:
            tflops = work.flops * count / total / 1e6
            label = f"grid {call.grid}: {duration(total / count / 1000)}, about {tflops:.3g} TFLOP/s"
            dots.append(Mark(*at(work.intensity, tflops), label))
    if not dots:
        return None
    peak = peaks(gpus[0]) if len(gpus) == 1 else None
    roof = [at(0.01, 0.01 * peak[1]), at(peak[0] / peak[1], peak[0]), at(1e4, peak[0])] if peak else []
    return Chart(
        "Estimated TFLOP/s against FLOP per byte; "
        + ("the roof is the 16-bit matrix peak" if peak else "this GPU's roof is unknown"),
        [(at(x, 1)[0], f"{x:g}") for x in (0.01, 1, 100, 10_000)],
        [(at(1, y)[1], f"{y:g}") for y in (0.001, 1, 1000)],
        "M" + "L".join(f"{x} {y}" for x, y in roof) if roof else "",
        tuple(dots),
    )
