"""How many blocks fit on one SM, CU or WGP, and what stops one more."""

from msgspec import Struct

from tpreport.hardware import ARCHITECTURES, SCHEDULERS, Architecture

# On CDNA, a wave that takes more scalar registers than this leaves room for one wave fewer.
_MANY_SGPRS = 100
_WAVES_WITH_MANY_SGPRS = 7


class Occupancy(Struct, frozen=True):
    unit: str
    blocks: int
    warps: int
    most_warps: int
    waves_by_registers: int  # per scheduler or SIMD; the figure in AMD's `; Occupancy:` comment
    limits: tuple[str, ...]  # what holds `blocks` down
    next_registers: int | None  # the most that would let one more block in
    next_shared: int | None

    @property
    def fraction(self) -> float:
        return self.warps / self.most_warps

    @property
    def waves(self) -> float:
        return self.warps / SCHEDULERS


def occupancy(
    target: str | None,
    registers: int,
    shared: int,
    num_warps: int,
    sgprs: int = 0,
    tensor_columns: int = 0,
    padded_registers: int = 0,
) -> Occupancy | None:
    """`padded_registers` is what AMD's compiler reserves so that no more than `waves_per_eu` waves fit."""
    arch = ARCHITECTURES.get(target or "")
    if arch is None or num_warps < 1:
        return None
    waves = arch.warps_per_scheduler(registers)
    room = {"warp slots": arch.most_warps // num_warps}
    if waves * SCHEDULERS < arch.most_warps:
        room["registers"] = waves * SCHEDULERS // num_warps
    if padded_registers and arch.warps_per_scheduler(padded_registers) < waves:
        waves = arch.warps_per_scheduler(padded_registers)
        room["waves_per_eu"] = waves * SCHEDULERS // num_warps
    if arch.unit == "CU" and sgprs > _MANY_SGPRS:
        waves = min(waves, _WAVES_WITH_MANY_SGPRS)
        room["scalar registers"] = _WAVES_WITH_MANY_SGPRS * SCHEDULERS // num_warps
    if arch.unit == "SM" or num_warps > 1:  # on AMD this limit is one of barriers, which one wave does not need
        room["block slots"] = arch.most_blocks
    if taken := _round_up(shared + arch.shared_reserved, arch.shared_granule):
        room["shared memory"] = arch.shared_pool // taken if shared <= arch.shared_limit else 0
    if tensor_columns and arch.tensor_columns:
        room["tensor memory"] = arch.tensor_columns // tensor_columns
    blocks = min(room.values())
    limits = tuple(name for name, fit in room.items() if fit == blocks)
    next_registers = next_shared = None
    if set(limits) <= {"registers", "shared memory"}:
        if "registers" in limits:
            next_registers = arch.register_cap((blocks + 1) * num_warps)
        if "shared memory" in limits:
            next_shared = shared_for(arch, blocks + 1)
    return Occupancy(
        unit=arch.unit,
        blocks=blocks,
        warps=blocks * num_warps,
        most_warps=arch.most_warps,
        waves_by_registers=waves,
        limits=limits,
        next_registers=next_registers,
        next_shared=next_shared,
    )


def shared_for(arch: Architecture, blocks: int) -> int:
    """The most per block with which so many blocks are resident."""
    share = _round_down(arch.shared_pool // blocks, arch.shared_granule)
    return min(share - arch.shared_reserved, arch.shared_limit)


def divide_up(number: int, divisor: int) -> int:
    return (number + divisor - 1) // divisor


def _round_up(number: int, granule: int) -> int:
    return divide_up(number, granule) * granule


def _round_down(number: int, granule: int) -> int:
    return number // granule * granule
