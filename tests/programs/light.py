"""Kernels that can be launched without torch, for programs that must start quickly."""

import triton
import triton.language as tl


class Pointer:
    dtype = tl.float32

    def data_ptr(self):
        return 1024


@triton.jit
def ones(out_ptr, BLOCK: tl.constexpr):
    tl.store(out_ptr + tl.arange(0, BLOCK), 1.0)


@triton.jit
def zeros(out_ptr, BLOCK: tl.constexpr):
    tl.store(out_ptr + tl.arange(0, BLOCK), 0.0)


def launch(kernel=ones, block=128):
    kernel[(1,)](Pointer(), BLOCK=block)
