"""Failures that a tuner gets past, and failures that only look alike. Each kernel fails if BLOCK is not 32."""

import triton
import triton.language as tl
from refused import FLOATS, HALVES, attempt

from tpreport.capture.journal import Journal


@triton.jit
def picky(out, BLOCK: tl.constexpr):
    tl.static_assert(BLOCK == 32)


@triton.jit
def own_tuner(out, BLOCK: tl.constexpr):
    picky(out, BLOCK)


@triton.jit
def never_again(out, BLOCK: tl.constexpr):
    picky(out, BLOCK)


@triton.jit
def other_types(out, BLOCK: tl.constexpr):
    picky(out, BLOCK)


@triton.jit
def tuned_in_test(out, BLOCK: tl.constexpr):
    picky(out, BLOCK)


@triton.jit
def failed_test(out, BLOCK: tl.constexpr):
    picky(out, BLOCK)


for block in (32, 64, 32):
    attempt(own_tuner, FLOATS, block)
attempt(own_tuner, FLOATS, 32, num_warps=64)
attempt(own_tuner, FLOATS, 32)

attempt(never_again, FLOATS, 32)
attempt(never_again, FLOATS, 64)

attempt(other_types, FLOATS, 64)
attempt(other_types, HALVES, 32)

Journal.test = "test_first"
attempt(tuned_in_test, FLOATS, 64)
attempt(tuned_in_test, FLOATS, 32)
attempt(failed_test, FLOATS, 32)
attempt(failed_test, FLOATS, 64)

Journal.test = "test_second"
attempt(tuned_in_test, FLOATS, 32)
attempt(failed_test, FLOATS, 32)
