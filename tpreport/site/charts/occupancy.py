"""Occupancy against registers per thread, with a dot for the variant."""

from functools import lru_cache

from tpreport.analysis.occupancy import occupancy
from tpreport.analysis.resources import Resources
from tpreport.hardware import ARCHITECTURES
from tpreport.site.charts.shapes import HEIGHT, WIDTH, Chart, Mark, Tick

_REGISTER_STEP = 8


def occupancy_chart(used: Resources, target: str | None) -> Chart | None:
    if not target or not used.occupancy or not used.occupancy.blocks:
        return None
    if "waves_per_eu" in used.occupancy.limits:  # the dot would lie off the stairs
        return None
    most = ARCHITECTURES[target].most_registers
    dot = Mark(
        x=round(_x(used.registers or 0, most), 1),
        y=round(_y(used.occupancy.fraction), 1),
        label=f"{used.registers} registers: {used.occupancy.warps} warps",
    )
    return Chart(
        caption="Occupancy against registers per thread",
        x_ticks=[Tick(WIDTH * part, str(round(most * part))) for part in (0.0, 0.25, 0.5, 0.75, 1.0)],
        y_ticks=[Tick(0, "100%"), Tick(HEIGHT / 2, "50%"), Tick(HEIGHT, "0")],
        line=_staircase(target, used.shared_bytes or 0, used.num_warps or 1, used.tensor_columns or 0),
        dots=[dot],
    )


@lru_cache(256)
def _staircase(target: str, shared: int, num_warps: int, tensor_columns: int) -> str:
    most = ARCHITECTURES[target].most_registers
    right_ends: dict[float, float] = {}  # of each stair, by its height
    for registers in range(_REGISTER_STEP, most + _REGISTER_STEP, _REGISTER_STEP):
        held = occupancy(target, registers, shared, num_warps, tensor_columns=tensor_columns)
        right_ends[_y(held.fraction if held else 0)] = _x(registers, most)
    top = next(iter(right_ends))
    return f"M0 {top:.1f}" + "".join(f"V{y:.1f}H{x:.1f}" for y, x in right_ends.items())


def _x(registers: int, most: int) -> float:
    return min(registers / most, 1) * WIDTH


def _y(fraction: float) -> float:
    return (1 - fraction) * HEIGHT
