"""Variants whose cause is not in the kernel's signature. For an AMD target."""

import dataclasses

import torch
import triton
import triton.language as tl


@dataclasses.dataclass(frozen=True)
class Tile:
    size: int
    unread: int = 0


@triton.jit
def by_dataclass(x_ptr, T: tl.constexpr):
    tl.store(x_ptr + tl.arange(0, T.size), 1.0)


def make(operation, number):
    K = tl.constexpr(number)

    @triton.jit
    def closure(x_ptr):
        tl.store(x_ptr, operation(tl.load(x_ptr)) + K)

    return closure


@triton.jit
def by_knob(x_ptr):
    tl.store(x_ptr + tl.arange(0, 64), 1.0)


@triton.jit
def by_storage(x_ptr):
    tl.store(x_ptr + tl.arange(0, 64), 1.0)


if __name__ == "__main__":
    x = torch.zeros(256)
    for tile in (Tile(64), Tile(128), Tile(64, unread=1)):
        by_dataclass[(1,)](x, tile)
    for operation, number in ((tl.exp, 1), (tl.sigmoid, 1), (tl.exp, 2)):
        make(operation, number)[(1,)](x)
    by_storage[(1,)](x)
    by_storage[(1,)](torch.empty(1 << 29)[:64])  # never touched, so never really allocated
    by_knob[(1,)](x)
    triton.knobs.amd.use_buffer_ops = False
    by_knob[(1,)](x)
