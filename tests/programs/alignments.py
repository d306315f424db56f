"""Each kernel is launched twice: with narrow accesses, and then with the advice applied."""

import torch
import triton
import triton.language as tl


@triton.jit
def sum_rows(x, out, stride, rows, COLUMNS: tl.constexpr = 2048):
    total = tl.zeros((COLUMNS,), tl.float16)
    for row in range(rows):
        total += tl.load(x + row * stride + tl.arange(0, COLUMNS))
    tl.store(out + tl.arange(0, COLUMNS), total)


@triton.jit
def from_table(table, out, rows, HINT: tl.constexpr):
    x = tl.load(table).to(tl.pointer_type(tl.float16))
    if HINT:
        x = tl.multiple_of(x, 16)
    sum_rows(x, out, 2048, rows)


@triton.jit
def from_offset(x, starts, out, rows, HINT: tl.constexpr):
    start = tl.load(starts)
    if HINT:
        start = tl.multiple_of(start, 16)
    sum_rows(x + start, out, 2048, rows)


@triton.jit
def round_stride(x, out, stride, rows, STRIDE: tl.constexpr):
    sum_rows(x, out, STRIDE if STRIDE else stride, rows)


@triton.jit
def odd_stride(x, out, stride, rows):
    sum_rows(x, out, stride, rows)


@triton.jit
def odd_step(x, out, stride, rows):
    pointers = x + tl.arange(0, 2048)
    total = tl.zeros((2048,), tl.float16)
    for _ in range(rows):
        total += tl.load(pointers)
        pointers += stride
    tl.store(out + tl.arange(0, 2048), total)


@triton.jit
def odd_start(x, out, rows):
    sum_rows(x, out, 2048, rows)


@triton.jit
def odd_vocabulary(x, size):
    columns = tl.arange(0, 4096)
    pointers = x + tl.program_id(0) * size + columns
    tl.store(pointers, tl.load(pointers, columns < size) * 2, columns < size)


@triton.jit
def strided(x, out, row_stride, column_stride, rows):
    total = tl.zeros((1024,), tl.float16)
    for row in range(rows):
        total += tl.load(x + row * row_stride + tl.arange(0, 1024) * column_stride)
    tl.store(out + tl.arange(0, 1024), total)


if __name__ == "__main__":
    x, out = torch.zeros(1 << 16, dtype=torch.float16), torch.zeros(2048, dtype=torch.float16)
    for hint in (False, True):
        from_table[(1,)](torch.tensor([x.data_ptr()]), out, 10, hint)
        from_offset[(1,)](x, torch.zeros(1, dtype=torch.int32), out, 10, hint)
    for constant in (0, 2056):
        round_stride[(1,)](x, out, 2056, 10, constant)
    for size in (2049, 2064):
        odd_stride[(1,)](x, out, size, 10)
        odd_step[(1,)](x, out, size, 10)
        odd_vocabulary[(4,)](x, size, num_warps=2)
    for view in (x[1:], x[1:].clone()):
        odd_start[(1,)](view, out, 10)
    transposed = x.view(1024, 64).T
    for view in (transposed, transposed.contiguous()):
        strided[(1,)](view, out, *view.stride(), 64)
