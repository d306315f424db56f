"""What each GPU architecture offers. One that is not listed has unknown occupancy."""

from typing import NamedTuple

KIB = 1024


class Architecture(NamedTuple):
    unit: str  # what blocks are resident on; each has four schedulers or SIMDs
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


def _nvidia(warps: int, blocks: int, pool: int, limit: int) -> Architecture:
    return Architecture("SM", 512, 8, warps, blocks, pool * KIB, limit, 128, KIB)


_CDNA = Architecture("CU", 512, 8, 32, 16, 64 * KIB, 64 * KIB, 512, 0, 64, 512)
_RDNA = Architecture("WGP", 1536, 24, 64, 32, 128 * KIB, 64 * KIB, KIB, 0, 32, 256)

ARCHITECTURES = {
    "sm_75": Architecture("SM", 512, 8, 32, 16, 64 * KIB, 64 * KIB, 256),
    "sm_80": _nvidia(64, 32, 164, 166_912),
    "sm_86": _nvidia(48, 16, 100, 101_376),
    "sm_89": _nvidia(48, 24, 100, 101_376),
    "sm_90": _nvidia(64, 32, 228, 232_448),
    "sm_100": _nvidia(64, 32, 228, 232_448),
    "sm_120": _nvidia(48, 24, 100, 101_376),
    "gfx90a": _CDNA,
    "gfx942": _CDNA,
    "gfx950": _CDNA._replace(shared_pool=160 * KIB, shared_limit=160 * KIB, shared_granule=1280),
    "gfx1100": _RDNA,
    "gfx1201": _RDNA,
}

# The makers' dense 16-bit matrix TFLOP/s and memory TB/s, by a part of the device's name.
PEAKS = {
    "A100-SXM4-80GB": (312, 2.0),
    "H100 80GB HBM3": (989, 3.35),
    "H200": (989, 4.8),
    "B200": (2250, 8.0),
    "MI300X": (1307, 5.3),
}


def is_amd(target: str | None) -> bool:
    return (target or "").startswith("gfx")


def peaks(gpu: str | None) -> tuple[float, float] | None:
    return next((peak for name, peak in PEAKS.items() if (gpu or "").endswith(f" {name}")), None)
