"""The changes that would lower a variant's use of registers or memory, each as a sentence of advice.

A function gives None if its knob does not bear on the figure, or cannot move it far enough.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.occupancy import divide_up
from tpreport.analysis.size_constants import size_constants
from tpreport.analysis.tiles import Buffer, Shape, total_bytes
from tpreport.hardware import ARCHITECTURES, MOST_THREADS, SCHEDULERS, Architecture
from tpreport.model import Scalar, Variant

GENERATED = "Inductor wrote this kernel and chose its sizes."

_REGISTER_BYTES = 4
_OVERHEAD = 16  # registers for addresses and counters, which every thread needs however little of a tile it holds


class RegisterCap(NamedTuple):
    """An option that holds a thread to fewer registers than its block's size would."""

    option: str
    value: int
    without: int  # registers


def _is_gluon(variant: Variant) -> bool:
    """Such a kernel fixes its own layouts and buffers, whatever the launch's options."""
    return bool(variant.definitions) and variant.definitions[0].kind == "gluon"


def any_of(*changes: str | None) -> str:
    """Sentences of which each would do alone."""
    first, *others = [change for change in changes if change] or [""]
    return " ".join([first, *(f"Or {other[0].lower()}{other[1:]}" for other in others)])


def registers_wanted(facts: VariantFacts) -> int:
    """Per thread, those in use and those spilled."""
    used = facts.code.resources
    return (used.registers or 0) + (used.spill_bytes or 0) // _REGISTER_BYTES


def register_cap(facts: VariantFacts) -> RegisterCap | None:
    variant, used = facts.variant, facts.code.resources
    arch = ARCHITECTURES.get(variant.target or "")
    if arch is None or not used.num_warps:
        return None
    without = arch.register_cap(used.num_warps)
    if (most := variant.number("maxnreg")) and most < without:
        return RegisterCap("maxnreg", most, without)
    if (waves := variant.number("waves_per_eu")) and arch.register_cap(waves * SCHEDULERS) < without:
        return RegisterCap("waves_per_eu", waves, without)
    return None


def more_warps(facts: VariantFacts, at_least: int = 0) -> str | None:
    """The fewest among which the tiles fit in registers. Once a block has the whole register file, more do not help."""
    used = facts.code.resources
    arch = ARCHITECTURES.get(facts.variant.target or "")
    if arch is None or not used.num_warps or not used.registers or used.tiles.specialises_warps:
        return None
    if _is_gluon(facts.variant):
        return None
    in_tiles = (registers_wanted(facts) - _OVERHEAD) * used.num_warps
    warps = 2 * used.num_warps
    while warps <= _most_useful_warps(facts, arch):
        if warps >= at_least and in_tiles / warps + _OVERHEAD <= arch.register_cap(warps):
            return f"Set `num_warps` = {warps} (now {used.num_warps})."
        warps *= 2
    return None


def _most_useful_warps(facts: VariantFacts, arch: Architecture) -> int:
    """Threads beyond the elements of the largest tile would only hold copies."""
    elements = max(map(math.prod, facts.code.resources.tiles.in_registers), default=0)
    return min(elements, MOST_THREADS) // arch.warp_size


def fewer_stages(facts: VariantFacts, most_bytes: int) -> str | None:
    """Each stage less frees one copy of every pipelined buffer."""
    used = facts.code.resources
    stages = facts.variant.number("num_stages")
    staged = [buffer for buffer in used.tiles.shared if buffer.copies > 1]
    if not staged or not stages or not used.shared_bytes or _is_gluon(facts.variant):
        return None
    per_stage = sum(buffer.bytes // buffer.copies for buffer in staged)
    fewer = divide_up(used.shared_bytes - most_bytes, per_stage)
    if not 0 < fewer < max(buffer.copies for buffer in staged):
        return None
    if used.tiles.loop_sets_stages:
        return f"Lower the `num_stages` of the loop's `tl.range` by {fewer}."
    if fewer >= stages:
        return None
    return f"Set `num_stages` = {stages - fewer} (now {stages})."


def smaller_shared_tiles(facts: VariantFacts, most_bytes: int) -> str:
    used = facts.code.resources
    buffers, needed = used.tiles.shared, used.shared_bytes or 0
    if 2 * total_bytes(buffers) < needed:  # most is the scratch through which tiles in registers change layout
        return smaller_register_tiles(facts)
    excess = needed - most_bytes
    sides = {side for buffer in buffers for side in buffer.shape if _bytes_with_side(buffers, side) > excess}
    return _smaller(facts, sides, (buffer.shape for buffer in buffers))


def _bytes_with_side(buffers: tuple[Buffer, ...], side: int) -> int:
    return sum(buffer.bytes for buffer in buffers if side in buffer.shape)


def smaller_register_tiles(facts: VariantFacts) -> str:
    return smaller_tiles(facts, facts.code.resources.tiles.in_registers)


def smaller_tiles(facts: VariantFacts, shapes: tuple[Shape, ...]) -> str:
    return _smaller(facts, {side for shape in shapes for side in shape}, shapes)


def _smaller(facts: VariantFacts, sides: set[int], shapes: Iterable[Shape]) -> str:
    """Names a constexpr if the source makes a shape of it and the IR has a side of its value."""
    stepping: list[str] = []
    whole: list[str] = []
    if constants := size_constants(facts.variant.definitions):
        shaping = constants.shaping
        if any(leaf.type.startswith("tensordesc") for leaf in facts.variant.leaves):  # the host gives their shapes
            shaping |= constants.stepping
        for name, value in _integer_constants(facts.variant).items():
            if name not in shaping or value not in sides:
                continue
            if name in constants.stepping:
                stepping.append(f"`{name}` = {value}")
            else:
                whole.append(f"`{name}` = {value}")
    changes = []
    if stepping:
        changes.append(f"Lower {_some_of(stepping)}.")
    if whole and len(stepping) < 2:  # in a kernel tiled both ways, what is left is the problem's, like a head's size
        changes.append(f"Lower {_some_of(whole)}, and cover the rest with a loop or more programs.")
    if changes:
        return any_of(*changes)
    if largest := max(shapes, key=math.prod, default=None):
        return f"Work on smaller tiles than {' × '.join(map(str, largest))}."
    return "Work on smaller tiles."


def _some_of(settings: list[str]) -> str:
    if len(settings) == 1:
        return settings[0]
    return f"one or more of {', '.join(settings[:-1])} and {settings[-1]}"


def _integer_constants(variant: Variant) -> dict[str, int]:
    found = {}
    for leaf in variant.leaves:
        if isinstance(leaf.value, Scalar) and leaf.value.type == "int" and int(leaf.value.text) > 1:
            found[leaf.name] = int(leaf.value.text)
    return found
