"""What each GPU architecture offers. One that is not listed has unknown limits and occupancy."""

import math
from typing import NamedTuple

KIB = 1024
SCHEDULERS = 4  # or SIMDs, per unit
MOST_THREADS = 1024  # per block


class Architecture(NamedTuple):
    unit: str  # what blocks are resident on
    register_file: int  # registers per lane per scheduler
    register_granule: int
    most_warps: int
    most_blocks: int
    shared_pool: int
    shared_limit: int  # per block
    shared_granule: int
    shared_reserved: int = 0  # by the driver, per block
    warp_size: int = 32
    most_registers: int = 255  # per thread
    tensor_columns: int = 0  # of tensor memory, which the resident blocks share

    def warps_per_scheduler(self, registers: int) -> int:
        """As many as the register file holds, if each thread takes so many registers."""
        granules = math.ceil(max(registers, 1) / self.register_granule)
        return min(self.register_file // (granules * self.register_granule), self.most_warps // SCHEDULERS)

    def register_cap(self, warps: int) -> int:
        """The most per thread with which so many warps are resident."""
        share = self.register_file // math.ceil(warps / SCHEDULERS)
        return min(share - share % self.register_granule, self.most_registers)


class Peak(NamedTuple):
    """The maker's figures."""

    tflops: float  # dense, with 16-bit matrices
    terabytes_per_second: float


def _nvidia(warps: int, blocks: int, pool_kib: int, limit: int) -> Architecture:
    return Architecture(
        unit="SM",
        register_file=512,
        register_granule=8,
        most_warps=warps,
        most_blocks=blocks,
        shared_pool=pool_kib * KIB,
        shared_limit=limit,
        shared_granule=128,
        shared_reserved=KIB,
    )


_TURING = _nvidia(warps=32, blocks=16, pool_kib=64, limit=64 * KIB)._replace(shared_granule=256, shared_reserved=0)
_BLACKWELL = _nvidia(warps=64, blocks=32, pool_kib=228, limit=232_448)._replace(tensor_columns=512)
_SMALL_BLACKWELL = _nvidia(warps=48, blocks=24, pool_kib=100, limit=101_376)
_CDNA = Architecture(
    unit="CU",
    register_file=512,
    register_granule=8,
    most_warps=32,
    most_blocks=16,
    shared_pool=64 * KIB,
    shared_limit=64 * KIB,
    shared_granule=512,
    warp_size=64,
    most_registers=512,
)
_RDNA = Architecture(
    unit="WGP",
    register_file=1536,
    register_granule=24,
    most_warps=64,
    most_blocks=32,
    shared_pool=128 * KIB,
    shared_limit=64 * KIB,
    shared_granule=KIB,
    most_registers=256,
)
_SMALL_RDNA = _RDNA._replace(register_file=1024, register_granule=16)

# From CCCL's arch_traits.h and LLVM's AMDGPU back end. sm_107 is left out: Triton gives its blocks "oversized" shared
# memory, and only the device tells how much.
ARCHITECTURES = {
    "sm_75": _TURING,
    "sm_80": _nvidia(warps=64, blocks=32, pool_kib=164, limit=166_912),
    "sm_86": _nvidia(warps=48, blocks=16, pool_kib=100, limit=101_376),
    "sm_87": _nvidia(warps=48, blocks=16, pool_kib=164, limit=166_912),
    "sm_89": _nvidia(warps=48, blocks=24, pool_kib=100, limit=101_376),
    "sm_90": _nvidia(warps=64, blocks=32, pool_kib=228, limit=232_448),
    "sm_100": _BLACKWELL,
    "sm_103": _BLACKWELL,
    "sm_110": _BLACKWELL._replace(most_warps=48, most_blocks=24),
    "sm_120": _SMALL_BLACKWELL,
    "sm_121": _SMALL_BLACKWELL,
    "gfx90a": _CDNA,
    "gfx942": _CDNA,
    "gfx950": _CDNA._replace(shared_pool=160 * KIB, shared_limit=160 * KIB, shared_granule=1280),
    "gfx1100": _RDNA,
    "gfx1101": _RDNA,
    "gfx1102": _SMALL_RDNA,
    "gfx1103": _SMALL_RDNA,
    "gfx1150": _SMALL_RDNA,
    "gfx1151": _RDNA,
    "gfx1200": _RDNA,
    "gfx1201": _RDNA,
    "gfx1250": _SMALL_RDNA._replace(most_blocks=16, shared_pool=320 * KIB, shared_limit=320 * KIB, most_registers=1024),
}

# By the end of the device's name.
PEAKS = {
    "A100-SXM4-80GB": Peak(312, 2.0),
    "H100 80GB HBM3": Peak(989, 3.35),
    "H200": Peak(989, 4.8),
    "B200": Peak(2250, 8.0),
    "MI300X": Peak(1307, 5.3),
}


def is_amd(target: str | None) -> bool:
    return (target or "").startswith("gfx")


def peaks(gpu: str | None) -> Peak | None:
    return next((peak for name, peak in PEAKS.items() if (gpu or "").endswith(f" {name}")), None)
