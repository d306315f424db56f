"""The tiles that a variant keeps in registers, shared memory and tensor memory, from TTGIR."""

import math
import re

from msgspec import Struct

from tpreport.ir.limits import integer
from tpreport.ir.mlir import Op

type Shape = tuple[int, ...]

_SHAPE = re.compile(r"tensor<((?:\d{1,9}x){1,8})")
_STAGED_RANK = 3  # the pipeliner puts the number of copies before a tile's rows and columns


class Buffer(Struct, frozen=True):
    shape: Shape  # of one copy
    copies: int  # more than one where a loop is pipelined
    bytes: int  # of all copies
    location: int


class Tiles(Struct, frozen=True):
    in_registers: tuple[Shape, ...] = ()  # the largest
    shared: tuple[Buffer, ...] = ()  # those that are alive when most is
    tensor: tuple[Buffer, ...] = ()  # the largest first
    loop_sets_stages: bool = False  # `tl.range(num_stages=...)`, which counts before the launch's option
    specialises_warps: bool = False


def tiles(ttgir: str, ops: list[Op]) -> Tiles:
    tensor = [buffer for op in ops if op.name == "ttng.tmem_alloc" and (buffer := _buffer(op))]
    return Tiles(
        in_registers=_largest_shapes(ttgir),
        shared=_shared_at_peak(ops),
        tensor=tuple(sorted(tensor, key=lambda buffer: buffer.bytes, reverse=True)),
        loop_sets_stages="tt.num_stages" in ttgir,
        specialises_warps="ttg.warp_specialize" in ttgir,
    )


def total_bytes(buffers: tuple[Buffer, ...]) -> int:
    return sum(buffer.bytes for buffer in buffers)


def _largest_shapes(ttgir: str) -> tuple[Shape, ...]:
    """Those with at least half the elements of the largest."""
    shapes = sorted(tuple(map(integer, sizes.split("x")[:-1])) for sizes in set(_SHAPE.findall(ttgir)))
    most = max(map(math.prod, shapes), default=0)
    return tuple(shape for shape in shapes if 2 * math.prod(shape) >= most)


def _shared_at_peak(ops: list[Op]) -> tuple[Buffer, ...]:
    """Loops that follow one another free their buffers, and so use the same memory."""
    alive: dict[str, Buffer] = {}
    peak: tuple[Buffer, ...] = ()
    for op in ops:
        if op.name == "ttg.local_alloc" and (buffer := _buffer(op)):
            alive[op.result] = buffer
            peak = max(peak, tuple(alive.values()), key=total_bytes)
        elif op.name == "ttg.local_dealloc":
            for value in op.operands:
                alive.pop(value, None)
    return peak


def _buffer(allocation: Op) -> Buffer | None:
    types = allocation.tensors()
    if not types or not types[-1].elements:
        return None
    held = types[-1]
    if len(held.shape) >= _STAGED_RANK and not allocation.operands:
        return Buffer(held.shape[1:], held.shape[0], held.bytes, allocation.location)
    return Buffer(held.shape, 1, held.bytes, allocation.location)
