"""Registers, spills and memory of one variant."""

import re

from msgspec import Struct

from tpreport.analysis.occupancy import SCHEDULERS, Occupancy, occupancy
from tpreport.hardware import ARCHITECTURES
from tpreport.ir.stages import Stages
from tpreport.model import Variant

_AMD_FIELD = re.compile(r"\.(\w+_count|private_segment_fixed_size):\s+(\d+)")
_DEPOT = re.compile(r"__local_depot\d+\[(\d+)\]")


class Resources(Struct):
    """None is unknown."""

    registers: int | None = None  # on AMD, VGPRs and AGPRs together
    agprs: int | None = None
    sgprs: int | None = None
    local_bytes: int | None = None  # stack or scratch per thread
    spill_bytes: int | None = None  # the part of it that holds spilled registers
    spills: bool | None = None  # SASS can tell this much where the sizes are unknown
    vgpr_spills: int | None = None
    sgpr_spills: int | None = None
    shared_bytes: int | None = None
    tensor_columns: int | None = None
    num_warps: int | None = None
    occupancy: Occupancy | None = None


def resources(variant: Variant, stages: Stages) -> Resources:
    found = Resources(variant.registers, local_bytes=variant.local_bytes)
    found.shared_bytes, found.num_warps = variant.number("shared"), variant.number("num_warps")
    found.tensor_columns = variant.number("tmem_size")
    if amdgcn := stages.text("amdgcn"):
        _read_amd(found, amdgcn)
    elif found.local_bytes is not None:
        found.spill_bytes = _nvidia_spills(variant, found, stages.text("ptx"))
    if found.spill_bytes is not None:
        found.spills = found.spill_bytes > 0
    elif sass := stages.text("sass"):
        ptx = stages.text("ptx")
        if " STL" not in sass or " R252" in sass or (ptx and not _DEPOT.search(ptx) and "call.uni" not in ptx):
            found.spills = " STL" in sass
    if found.registers is not None and found.shared_bytes is not None and found.num_warps:
        found.occupancy = occupancy(
            variant.target, found.registers, found.shared_bytes, found.num_warps, found.sgprs or 0
        )
    return found


def _read_amd(found: Resources, text: str) -> None:
    fields = {name: int(number) for name, number in _AMD_FIELD.findall(text, max(text.rfind("amdhsa.kernels"), 0))}
    found.registers, found.agprs, found.sgprs = (fields.get(f"{kind}gpr_count") for kind in "vas")
    found.vgpr_spills, found.sgpr_spills = fields.get("vgpr_spill_count"), fields.get("sgpr_spill_count")
    found.local_bytes = fields.get("private_segment_fixed_size")
    if found.vgpr_spills is not None:  # spills that fit into AGPRs never reach memory
        found.spill_bytes = found.local_bytes if found.vgpr_spills else 0


def _nvidia_spills(variant: Variant, found: Resources, ptx: str) -> int | None:
    """The frame beyond what the PTX itself declares. `sin` and `cos` use a stack without spilling."""
    if not found.local_bytes:
        return 0
    if not ptx:
        return None
    depots = [int(size) for size in _DEPOT.findall(ptx)]
    arch = ARCHITECTURES.get(variant.target or "")
    per_scheduler = -(-(found.num_warps or 1) // SCHEDULERS)
    cap = variant.number("maxnreg") or min(255, (arch.register_file if arch else 512) // per_scheduler)
    at_cap = (found.registers or 0) >= cap // 8 * 8
    beyond = found.local_bytes - sum(depots)
    slack = 128 if "call.uni" in ptx and not at_cap else 16 if depots else 0  # calls save registers; frames are padded
    return beyond if beyond > slack else 0
