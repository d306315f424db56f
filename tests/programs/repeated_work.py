"""Kernels that compile or tune again and again, each beside its cure, and kernels that only look as if they did."""

import torch
import triton
import triton.language as tl

CONFIGS = [triton.Config({"BLOCK": block}) for block in (128, 256)]


@triton.jit
def fill(x_ptr, n, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x_ptr + offsets, 1.0, offsets < n)


@triton.autotune(CONFIGS, key=["width", "n"])
@triton.jit(do_not_specialize=["n"])
def length_key(x_ptr, width, n, BLOCK: tl.constexpr):
    fill(x_ptr, n, BLOCK)


@triton.autotune(CONFIGS, key=["width"])
@triton.jit(do_not_specialize=["n"])
def length_not_in_key(x_ptr, width, n, BLOCK: tl.constexpr):
    fill(x_ptr, n, BLOCK)


@triton.autotune(CONFIGS, key=["width", "bucket"])
@triton.jit(do_not_specialize=["n", "bucket"])
def bucket_key(x_ptr, width, n, bucket, BLOCK: tl.constexpr):
    fill(x_ptr, n, BLOCK)


@triton.autotune(CONFIGS, key=["n"])
@triton.jit(do_not_specialize=["n"])
def few_shapes(x_ptr, n, BLOCK: tl.constexpr):
    fill(x_ptr, n, BLOCK)


@triton.jit
def pair(x_ptr, T: tl.constexpr, CHUNKS: tl.constexpr):
    tl.store(x_ptr, CHUNKS, tl.program_id(0) < T)


@triton.jit
def pair_at_run_time(x_ptr, T, CHUNKS):
    tl.store(x_ptr, CHUNKS, tl.program_id(0) < T)


@triton.jit
def bystander(x_ptr, n, T: tl.constexpr):
    tl.store(x_ptr, n, tl.program_id(0) < T)


@triton.jit
def unrolled(x_ptr, n, STEPS: tl.constexpr):
    for step in tl.static_range(STEPS):
        tl.store(x_ptr + step, 1.0, step < n)


@triton.jit
def unrolled_and_rounded(x_ptr, n, STEPS: tl.constexpr):
    for step in tl.static_range(STEPS):
        tl.store(x_ptr + step, 1.0, step < n)


@triton.jit
def counted(x_ptr, count):
    tl.store(x_ptr, count)


@triton.jit(do_not_specialize=["count"])
def counted_unspecialised(x_ptr, count):
    tl.store(x_ptr, count)


@triton.jit
def block_sizes(x_ptr, BLOCK: tl.constexpr):
    tl.store(x_ptr + tl.arange(0, BLOCK), 1.0)


@triton.jit
def modes(x_ptr, MODE: tl.constexpr):
    if MODE == 3:
        tl.store(x_ptr, 1.0)


@triton.jit
def three_widths(x_ptr, WIDTH: tl.constexpr, BLOCK: tl.constexpr):
    offsets = tl.arange(0, BLOCK)
    tl.store(x_ptr + offsets, 1.0, offsets < WIDTH)


if __name__ == "__main__":
    x = torch.zeros(4096)
    for n in range(1000, 41000, 1000):
        length_key[(8,)](x, 64, n)
        length_not_in_key[(8,)](x, 64, n)
        bucket_key[(8,)](x, 64, n, triton.next_power_of_2(n))
    for n in range(1000, 7000, 1000):
        few_shapes[(8,)](x, n)
        pair[(8,)](x, n, triton.cdiv(n, 1024))
        pair_at_run_time[(8,)](x, n, triton.cdiv(n, 1024))
        bystander[(8,)](x, n // 1000 if n < 3000 else 16, n)
    for mode in range(1, 6):
        modes[(1,)](x, mode)
    for steps in range(17, 22):
        unrolled[(1,)](x, steps, steps)
        unrolled_and_rounded[(1,)](x, steps, triton.next_power_of_2(steps))
    for count in (1, 3, 16):
        counted[(1,)](x, count)
        counted_unspecialised[(1,)](x, count)
        fill[(1,)](x, count, 1024)
    for block in (16, 32, 64, 128, 256):
        block_sizes[(1,)](x, block)
    for width in (1024, 4096, 1000):
        three_widths[(1,)](x, width, triton.next_power_of_2(width))
