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
    tensor_columns: int = 0  # of tensor memory, which the resident blocks share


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

ARCHITECTURES = {
    "sm_75": _TURING,
    "sm_80": _nvidia(warps=64, blocks=32, pool_kib=164, limit=166_912),
    "sm_86": _nvidia(warps=48, blocks=16, pool_kib=100, limit=101_376),
    "sm_89": _nvidia(warps=48, blocks=24, pool_kib=100, limit=101_376),
    "sm_90": _nvidia(warps=64, blocks=32, pool_kib=228, limit=232_448),
    "sm_100": _nvidia(warps=64, blocks=32, pool_kib=228, limit=232_448)._replace(tensor_columns=512),
    "sm_120": _nvidia(warps=48, blocks=24, pool_kib=100, limit=101_376),
    "gfx90a": _CDNA,
    "gfx942": _CDNA,
    "gfx950": _CDNA._replace(shared_pool=160 * KIB, shared_limit=160 * KIB, shared_granule=1280),
    "gfx1100": _RDNA,
    "gfx1201": _RDNA,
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
