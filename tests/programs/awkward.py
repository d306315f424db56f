"""Kernels whose source is hard to carry into a script."""

import math
from typing import NamedTuple

import torch
import triton
import triton.language as tl
import zoo_helpers
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.language.extra import libdevice

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
LOG2E = tl.constexpr(3.0)
SHIFT = tl.constexpr(2.0)


class Scales(NamedTuple):
    gain: float
    bias: float


@triton.jit
def leaky(x, shift=SHIFT):
    return x * LOG2E + shift


@triton.jit(noinline=True)
def remote(x, out_ptr):
    tl.store(out_ptr, x + 1)


@triton.jit
def clashing_names(x_ptr, BLOCK: tl.constexpr, n):
    square = tl.load(x_ptr + tl.arange(0, BLOCK))
    both = leaky(square) + zoo_helpers.leaky(square) + zoo_helpers.square(square) * zoo_helpers.LOG2E
    tl.store(x_ptr + tl.arange(0, BLOCK), both + libdevice.tanh(both))
    remote(n.to(tl.float32), x_ptr)


@triton.jit(debug=True, repr=lambda specialization: f"checked_{specialization.constants['BLOCK']}")
def checked(x_ptr, scales, flag, BLOCK: tl.constexpr):
    x = tl.load(x_ptr + tl.arange(0, BLOCK))
    tl.device_assert(x < 1e9, "too large")
    tl.store(x_ptr + tl.arange(0, BLOCK), tl.where(flag, x * scales.gain, scales.bias))


@triton.jit
def main(Tensor, launch):
    tl.store(Tensor, launch)


@triton.jit
def through_addresses(addresses):
    tl.store(tl.load(addresses).to(tl.pointer_type(tl.float32)), 1.0)


def gluon_kernel():

    @gluon.jit
    def gluon_double(x_ptr, LAYOUT: gl.constexpr):
        offsets = gl.arange(0, 256, layout=LAYOUT)
        gl.store(x_ptr + offsets, gl.load(x_ptr + offsets) * 2)

    lanes = triton.runtime.driver.active.get_current_target().warp_size
    return gluon_double, gl.BlockedLayout([1], [lanes], [4], [0])


def compile_time_kernel():
    @triton.constexpr_function
    def width(n):
        return 2 ** math.ceil(math.log2(n))

    @triton.jit
    def padded(x_ptr, N: tl.constexpr, parts):
        tl.store(x_ptr + tl.arange(0, width(N)), parts[0] + parts[1][0])

    return padded


if __name__ == "__main__":
    x = torch.randn(256, device=DEVICE)
    clashing_names[(1,)](x, 128, 7)
    checked[(1,)](x, Scales(0.5, 0.25), True, BLOCK=64)
    main[(1,)](triton.reinterpret(x.view(torch.int32), tl.float32), 2.5)
    through_addresses[(1,)](torch.tensor([x.data_ptr()], device=DEVICE))
    if not triton.__version__.startswith("3.4"):
        kernel, layout = gluon_kernel()
        kernel[(1,)](x, layout)
        compile_time_kernel()[(1,)](x, 100, (1, (5, 2.0)))
