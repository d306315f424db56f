"""For each finding, a kernel that has it and a similar one that does not."""

import torch
import triton
import triton.language as tl


@triton.jit
def plain_add(x_ptr, y_ptr, out_ptr, n):
    offsets = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    total = tl.load(x_ptr + offsets, mask=offsets < n) + tl.load(y_ptr + offsets, mask=offsets < n)
    tl.store(out_ptr + offsets, total, mask=offsets < n)


@triton.jit
def sine(x_ptr):
    offsets = tl.arange(0, 512)
    tl.store(x_ptr + offsets, tl.sin(tl.load(x_ptr + offsets)))


@triton.jit
def spilling(x_ptr):
    offsets = tl.arange(0, 8192)
    x = tl.load(x_ptr + offsets)
    tl.store(x_ptr + offsets, x - tl.sum(x))


@triton.autotune([triton.Config({"BLOCK": 128}, num_warps=1), triton.Config({"BLOCK": 16384}, num_warps=1)], key=["n"])
@triton.jit
def loser_spills(x_ptr, n, BLOCK: tl.constexpr):
    x = tl.load(x_ptr + tl.arange(0, BLOCK))
    tl.store(x_ptr + tl.arange(0, BLOCK), x - tl.sum(x) / n)


@triton.jit
def column_sum(x_ptr, out_ptr, stride, n):
    total = tl.zeros((1024,), tl.float32)
    for column in range(n):
        total += tl.load(x_ptr + tl.arange(0, 1024) * stride + column)
    tl.store(out_ptr + tl.arange(0, 1024), total)


@triton.jit
def gather_sum(x_ptr, index_ptr, out_ptr, n):
    total = tl.zeros((1024,), tl.float32)
    for step in range(n):
        total += tl.load(x_ptr + tl.load(index_ptr + step * 1024 + tl.arange(0, 1024)))
    tl.store(out_ptr + tl.arange(0, 1024), total)


@triton.jit
def transposing(x_ptr, out_ptr, n):
    rows, cols = tl.arange(0, 64)[:, None], tl.arange(0, 64)[None, :]
    for step in range(n):
        tile = tl.load(x_ptr + step * 4096 + rows * 64 + cols)
        tl.store(out_ptr + step * 4096 + cols * 64 + rows, tile)


@triton.jit
def per_batch(x_ptr, BATCH: tl.constexpr):
    tl.store(x_ptr, BATCH)


@triton.jit
def per_integer(x_ptr, count):
    tl.store(x_ptr, count)


@triton.jit
def narrow_index(x_ptr):
    tl.store(x_ptr + tl.program_id(0) * 1024 + tl.arange(0, 1024), 1)


@triton.jit
def wide_index(x_ptr):
    tl.store(x_ptr + tl.program_id(0).to(tl.int64) * 1024 + tl.arange(0, 1024), 1)


@triton.jit
def copy(x_ptr, out_ptr):
    tl.store(out_ptr + tl.arange(0, 128), tl.load(x_ptr + tl.arange(0, 128)))


if __name__ == "__main__":
    x, y, out = (torch.zeros(1 << 14) for _ in range(3))
    for n in (4096, 1000):
        plain_add[(4,)](x, y, out, n)
    sine[(1,)](x.double())
    spilling[(4096,)](x, num_warps=1)
    for n in (32, 64):
        loser_spills[(1,)](x, n)
    column_sum[(1,)](x, out, 16, 16)
    gather_sum[(1,)](x, torch.zeros(4096, dtype=torch.int32), out, 4)
    transposing[(1,)](x, out, 4)
    for batch in range(2, 8):
        per_batch[(1,)](x, batch)
    for count in (1, 3, 16):
        per_integer[(1,)](x, count)
    huge = torch.empty(2**31 + 1024, dtype=torch.int8)[:: 2**20]  # never touched, so never really allocated
    narrow_index[(2**21 + 1,)](huge)
    wide_index[(2**21 + 1,)](huge)
    copy[(1,)](torch.tensor([float("nan")] * 3 + [1.0] * 125), torch.full((128,), float("nan")))
