"""Few resident warps, where fewer registers or less shared memory would let more in."""

import math
from collections.abc import Iterator

from tpreport.analysis import knobs
from tpreport.analysis.declarations import is_generated
from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule
from tpreport.analysis.occupancy import Occupancy, divide_up, shared_for
from tpreport.analysis.resources import Resources
from tpreport.hardware import ARCHITECTURES, SCHEDULERS, is_amd

_LOW = 0.25
_LOW_WITH_MATRICES = 0.125  # pipelined matrix kernels trade occupancy for tiles on purpose
_WORTH_A_NUDGE = 0.5
_NUDGE_REGISTERS = 8  # as many as `waves_per_eu` can be expected to save
_FEWEST_UNITS = 32  # SMs or CUs of a small GPU: a grid that fits on those at once gains nothing from more room


def check(facts: VariantFacts) -> Iterator[Finding]:
    used = facts.code.resources
    held = used.occupancy
    if not held or not held.blocks or not (held.next_registers or held.next_shared):
        return
    if is_generated(facts.variant):
        return
    virtual = facts.code.virtual
    has_matrices = bool(virtual and virtual.whole.matrix)
    enough = _LOW_WITH_MATRICES if has_matrices else _LOW
    can_nudge = is_amd(facts.variant.target) and _lacks_few_registers(used, held)
    if held.fraction < enough:
        advice = _advice(facts, held, enough_warps=math.ceil(enough * held.most_warps))
    elif can_nudge and held.fraction <= _WORTH_A_NUDGE:
        advice = f"Set `waves_per_eu` = {held.waves_by_registers + 1}, and check that it does not spill."
    else:
        return
    message = (
        f"{held.warps} of {held.most_warps} warps are resident per {held.unit}, limited by {' and '.join(held.limits)}."
        f" One more block fits at {' and '.join(_savings(used, held))}."
    )
    harmless = has_matrices or _grid_fits_at_once(facts, held) or facts.tuned or held.fraction >= _LOW
    yield Finding(RULE.name, "info" if harmless else "warning", message, advice)


def _advice(facts: VariantFacts, held: Occupancy, enough_warps: int) -> str:
    warps = knobs.more_warps(facts, at_least=enough_warps)
    if held.next_registers:
        return knobs.any_of(warps, knobs.smaller_register_tiles(facts))
    enough_blocks = divide_up(enough_warps * held.blocks, held.warps)
    most_bytes = shared_for(ARCHITECTURES[facts.variant.target or ""], enough_blocks)
    has_registers = held.waves_by_registers * SCHEDULERS >= enough_warps
    stages = knobs.fewer_stages(facts, most_bytes) if has_registers else None
    return knobs.any_of(warps, stages, knobs.smaller_shared_tiles(facts, most_bytes))


def _lacks_few_registers(used: Resources, held: Occupancy) -> bool:
    return not held.next_shared and (used.registers or 0) - (held.next_registers or 0) <= _NUDGE_REGISTERS


def _savings(used: Resources, held: Occupancy) -> Iterator[str]:
    if held.next_registers:
        yield f"{held.next_registers} registers (now {used.registers})"
    if held.next_shared:
        yield f"{held.next_shared:,} bytes of shared memory (now {used.shared_bytes:,})"


def _grid_fits_at_once(facts: VariantFacts, held: Occupancy) -> bool:
    example = facts.use.example
    if example is None or not example.call.grid:
        return False
    return math.prod(example.call.grid) <= held.blocks * _FEWEST_UNITS


RULE = Rule("low-occupancy", check_variant=check)
