"""A variant's registers and memory, the occupancy that follows from them, and the work of one launch."""

from msgspec import Struct

from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.occupancy import Occupancy
from tpreport.analysis.resources import Resources
from tpreport.hardware import is_amd
from tpreport.site.charts.occupancy import occupancy_chart
from tpreport.site.charts.shapes import Chart
from tpreport.site.sections.cells import Pair
from tpreport.site.sections.text import figure, with_prefix
from tpreport.wording import duration, plural, size


class ResourceUse(Struct):
    figures: list[Pair]
    occupancy: str
    estimates: str
    chart: Chart | None


def resource_use(facts: VariantFacts) -> ResourceUse:
    used, target = facts.code.resources, facts.variant.target
    amd = is_amd(target)
    figures = _amd_figures(used, facts.code.ping_pong) if amd else _nvidia_figures(used)
    figures.append(Pair("Warps per block", figure(used.num_warps)))
    if facts.use.timed:
        figures.append(Pair("Mean GPU time", duration(facts.use.gpu_us / facts.use.timed / 1000)))
    return ResourceUse(figures, occupancy_text(used, amd=amd), _estimates(facts), occupancy_chart(used, target))


def _amd_figures(used: Resources, ping_pong: bool) -> list[Pair]:
    agprs = [] if used.agprs is None else [Pair("AGPRs", str(used.agprs))]
    return [
        Pair("VGPRs, with AGPRs", figure(used.registers)),
        *agprs,
        Pair("SGPRs", figure(used.sgprs)),
        Pair("VGPR spills", figure(used.vgpr_spills)),
        Pair("SGPR spills", figure(used.sgpr_spills)),
        Pair("Scratch bytes", figure(used.local_bytes)),
        Pair("LDS bytes", figure(used.shared_bytes)),
        Pair("Ping-pong schedule", "yes" if ping_pong else "no"),
    ]


def _nvidia_figures(used: Resources) -> list[Pair]:
    figures = [
        Pair("Registers", figure(used.registers)),
        Pair("Stack bytes", figure(used.local_bytes)),
        Pair("Of those, spilled", figure(used.spill_bytes)),
        Pair("Shared bytes", figure(used.shared_bytes)),
    ]
    if used.tensor_columns:
        figures.append(Pair("Tensor memory columns", str(used.tensor_columns)))
    return figures


def occupancy_text(used: Resources, *, amd: bool) -> str:
    held = used.occupancy
    if held is None:
        if used.registers is None:
            return "unknown, because registers were not recorded."
        return "unknown, because this architecture's limits are not known."
    if not held.blocks:
        return f"0, because one block needs more {' and '.join(held.limits)} than it can have."
    text = f"{_residents(held, amd)}, limited by {' and '.join(held.limits)}."
    if savings := _savings(used, held, amd):
        text += f" One more fits with {' and '.join(savings)}."
    return text


def _residents(held: Occupancy, amd: bool) -> str:
    if amd:
        return (
            f"{plural(held.blocks, 'workgroup')} per {held.unit}, {held.warps} of {held.most_warps} waves "
            f"({held.waves:g} per SIMD; registers alone allow {held.waves_by_registers})"
        )
    return f"{plural(held.blocks, 'block')} per {held.unit}, {held.warps} of {held.most_warps} warps"


def _savings(used: Resources, held: Occupancy, amd: bool) -> list[str]:
    """What would let one more block in."""
    savings = []
    if held.next_registers and used.registers is not None:
        savings.append(f"{used.registers - held.next_registers} fewer registers ({held.next_registers})")
    if held.next_shared and used.shared_bytes is not None:
        memory = "LDS" if amd else "shared memory"
        savings.append(f"{used.shared_bytes - held.next_shared:,} fewer bytes of {memory} ({held.next_shared:,})")
    return savings


def _estimates(facts: VariantFacts) -> str:
    work, launch = facts.estimate, facts.use.example
    if work is None or launch is None:
        return ""
    text = (
        f"for launch {launch.number}: {with_prefix(work.flops, 'FLOP')} and {size(work.bytes)} of memory traffic "
        f"({size(work.requested_bytes)} requested)"
    )
    if work.intensity is not None:
        text += f", or {with_prefix(work.intensity, 'FLOP')} per byte"
    return text
