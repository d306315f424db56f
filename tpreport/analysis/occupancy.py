"""How many blocks fit on one SM, CU or WGP, and what stops one more."""

from msgspec import Struct

from tpreport.hardware import ARCHITECTURES, Architecture

SCHEDULERS = 4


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


def occupancy(target: str | None, registers: int, shared: int, num_warps: int, sgprs: int = 0) -> Occupancy | None:
    arch = ARCHITECTURES.get(target or "")
    if arch is None or num_warps < 1:
        return None
    waves = _waves(arch, registers)
    room = {"warp slots": arch.most_warps // num_warps}
    if waves * SCHEDULERS < arch.most_warps:
        room["registers"] = waves * SCHEDULERS // num_warps
    if arch.unit == "CU" and sgprs > 100:
        waves = min(waves, 7)
        room["scalar registers"] = 7 * SCHEDULERS // num_warps
    if arch.unit == "SM" or num_warps > 1:  # on AMD this limit is one of barriers, which one wave does not need
        room["block slots"] = arch.most_blocks
    if taken := _round_up(shared + arch.shared_reserved, arch.shared_granule):
        room["shared memory"] = arch.shared_pool // taken if shared <= arch.shared_limit else 0
    blocks = min(room.values())
    limits = tuple(name for name, fit in room.items() if fit == blocks)
    next_registers = next_shared = None
    if set(limits) <= {"registers", "shared memory"}:
        if "registers" in limits:
            needed = -(-(blocks + 1) * num_warps // SCHEDULERS)
            next_registers = arch.register_file // needed // arch.register_granule * arch.register_granule
        if "shared memory" in limits:
            share = arch.shared_pool // (blocks + 1) // arch.shared_granule * arch.shared_granule
            next_shared = min(share - arch.shared_reserved, arch.shared_limit)
    return Occupancy(arch.unit, blocks, blocks * num_warps, arch.most_warps, waves, limits, next_registers, next_shared)


def _waves(arch: Architecture, registers: int) -> int:
    return min(arch.register_file // _round_up(max(registers, 1), arch.register_granule), arch.most_warps // SCHEDULERS)


def _round_up(number: int, granule: int) -> int:
    return -(-number // granule) * granule
