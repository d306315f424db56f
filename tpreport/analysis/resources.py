"""Registers, spills and memory of one variant."""

import re

from msgspec import Struct

from tpreport.analysis.occupancy import Occupancy, divide_up, occupancy
from tpreport.analysis.tiles import Tiles, tiles
from tpreport.hardware import SCHEDULERS
from tpreport.ir.limits import integer
from tpreport.ir.stages import Stages
from tpreport.model import Variant

_AMD_FIELD = re.compile(r"\.(\w+_count|private_segment_fixed_size):\s+(\d+)")
_AMD_PADDED = re.compile(r"; NumVGPRsForWavesPerEU: (\d+)")
_DEPOT = re.compile(r"__local_depot\d+\[(\d+)\]")

# NVIDIA's, on every architecture.
_REGISTER_FILE = 512
_REGISTER_GRANULE = 8
_MOST_REGISTERS = 255

# Bytes of a stack frame that hold no spills.
_SAVED_BY_CALLS = 128
_FRAME_PADDING = 16


class Resources(Struct):
    """None is unknown."""

    registers: int | None = None  # on AMD, VGPRs and AGPRs together
    padded_registers: int | None = None  # on AMD, as many as are reserved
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
    tiles: Tiles = Tiles()


def resources(variant: Variant, stages: Stages) -> Resources:
    found = Resources(
        registers=variant.registers,
        local_bytes=variant.local_bytes,
        shared_bytes=variant.number("shared"),
        tensor_columns=variant.number("tmem_size"),
        num_warps=variant.number("num_warps"),
        tiles=tiles(stages.text("ttgir"), stages.ops("ttgir")),
    )
    if amdgcn := stages.text("amdgcn"):
        _read_amd(found, amdgcn)
    elif found.local_bytes is not None:
        found.spill_bytes = _nvidia_spills(variant, found, stages.text("ptx"))
    if found.spill_bytes is not None:
        found.spills = found.spill_bytes > 0
    elif sass := stages.text("sass"):
        found.spills = _sass_spills(sass, stages.text("ptx"))
    if found.registers is not None and found.shared_bytes is not None and found.num_warps:
        found.occupancy = occupancy(
            variant.target,
            found.registers,
            found.shared_bytes,
            found.num_warps,
            sgprs=found.sgprs or 0,
            tensor_columns=found.tensor_columns or 0,
            padded_registers=found.padded_registers or 0,
        )
    return found


def _read_amd(found: Resources, text: str) -> None:
    start = max(text.rfind("amdhsa.kernels"), 0)
    fields = {name: integer(number) for name, number in _AMD_FIELD.findall(text, start)}
    found.registers = fields.get("vgpr_count")
    if padded := _AMD_PADDED.search(text, max(text.rfind("; NumVGPRsForWavesPerEU"), 0)):
        found.padded_registers = integer(padded[1])
    found.agprs = fields.get("agpr_count")
    found.sgprs = fields.get("sgpr_count")
    found.vgpr_spills = fields.get("vgpr_spill_count")
    found.sgpr_spills = fields.get("sgpr_spill_count")
    found.local_bytes = fields.get("private_segment_fixed_size")
    if found.vgpr_spills is not None:  # spills that fit into AGPRs never reach memory
        found.spill_bytes = found.local_bytes if found.vgpr_spills else 0


def _nvidia_spills(variant: Variant, found: Resources, ptx: str) -> int | None:
    """The frame beyond what the PTX itself declares. `sin` and `cos` use a stack without spilling."""
    if not found.local_bytes:
        return 0
    if not ptx:
        return None
    depots = [integer(size) for size in _DEPOT.findall(ptx)]
    if "call.uni" in ptx and not _at_register_cap(variant, found):
        slack = _SAVED_BY_CALLS
    elif depots:
        slack = _FRAME_PADDING
    else:
        slack = 0
    beyond = found.local_bytes - sum(depots)
    return beyond if beyond > slack else 0


def _at_register_cap(variant: Variant, found: Resources) -> bool:
    warps_per_scheduler = divide_up(found.num_warps or 1, SCHEDULERS)
    cap = variant.number("maxnreg") or min(_MOST_REGISTERS, _REGISTER_FILE // warps_per_scheduler)
    return (found.registers or 0) >= cap - cap % _REGISTER_GRANULE


def _sass_spills(sass: str, ptx: str) -> bool | None:
    """A store to the stack is a spill if the registers have run out, or if the PTX has no use for a stack."""
    if " STL" not in sass:
        return False
    if " R252" in sass:
        return True
    if ptx and not _DEPOT.search(ptx) and "call.uni" not in ptx:
        return True
    return None
