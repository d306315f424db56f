"""Kernels on a tensor of over 2^31 elements. Those with `WIDE` wrap without it. Only for compiling."""

from typing import NamedTuple

import torch
import triton
import triton.language as tl

ROWS, COLUMNS = 600_000, 4096


class View(NamedTuple):
    base: torch.Tensor
    stride: int


@triton.jit
def index(value, WIDE: tl.constexpr):
    return value.to(tl.int64) if WIDE else value


@triton.jit
def by_row(x, stride, WIDE: tl.constexpr):
    row = index(tl.program_id(0), WIDE)
    tl.store(x + row * stride + tl.arange(0, 128), 1)


@triton.jit
def widened_too_late(x, stride, WIDE: tl.constexpr):
    start = index(tl.program_id(0), WIDE) * stride
    tl.store(x + start.to(tl.int64) + tl.arange(0, 128), 1)


@triton.jit
def paged(x, table, stride, WIDE: tl.constexpr):
    page = index(tl.load(table + tl.program_id(0)), WIDE)
    tl.store(x + page * stride + tl.arange(0, 128).to(tl.int64), 1)


@triton.jit
def by_counter(x, stride, rows, WIDE: tl.constexpr):
    for row in range(rows):
        tl.store(x + index(row, WIDE) * stride + tl.arange(0, 128), 1)


@triton.jit
def running_offset(x, stride, rows, WIDE: tl.constexpr):
    offsets = index(tl.arange(0, 128), WIDE)
    for _ in range(rows):
        tl.store(x + offsets, 1)
        offsets += stride


@triton.jit
def in_branch(x, stride, flip, WIDE: tl.constexpr):
    if flip > 0:
        x += (tl.num_programs(0) - 1 - index(tl.program_id(0), WIDE)) * stride
        tl.debug_barrier()
    else:
        x += tl.program_id(0) * stride
    tl.store(x + tl.arange(0, 128), 1)


@triton.jit
def in_tuple(view, WIDE: tl.constexpr):
    tl.store(view.base + index(tl.program_id(0), WIDE) * view.stride, 1)


@triton.jit
def walks(x, stride, rows):
    pointers = x + tl.arange(0, 128)
    for _ in range(rows):
        tl.store(pointers, 1)
        pointers += stride


@triton.jit
def first_rows(x, stride):
    tl.store(x + tl.program_id(0) * stride, 1)


@triton.jit
def masked(x, stride, rows):
    tl.store(x + tl.program_id(0) * stride, 1, mask=tl.program_id(0) < rows)


@triton.jit
def returns_early(x, stride, rows):
    if tl.program_id(0) >= rows:
        return
    tl.store(x + tl.program_id(0) * stride, 1)


@triton.jit
def hashed(x):
    tl.store(x + ((tl.program_id(0) * 1_000_003) & 1023), 1)


@triton.jit
def within_row(x, table, stride):
    tl.store(x + tl.program_id(0).to(tl.int64) * stride + tl.load(table + tl.program_id(0)) * 2, 1)


if __name__ == "__main__":
    x = torch.empty(ROWS, COLUMNS, dtype=torch.int8)  # never touched, so never really allocated
    table = torch.arange(ROWS, dtype=torch.int32)
    for wide in (False, True):
        by_row[(ROWS,)](x, COLUMNS, wide)
        widened_too_late[(ROWS,)](x, COLUMNS, wide)
        paged[(ROWS,)](x, table, COLUMNS, wide)
        by_counter[(1,)](x, COLUMNS, ROWS, wide)
        running_offset[(1,)](x, COLUMNS, ROWS, wide)
        in_branch[(ROWS,)](x, COLUMNS, 2, wide)
        in_tuple[(ROWS,)](View(x, COLUMNS), wide)
    walks[(1,)](x, COLUMNS, ROWS)
    first_rows[(1000,)](x, COLUMNS)
    masked[(ROWS,)](x, COLUMNS, 1000)
    returns_early[(ROWS,)](x, COLUMNS, 1000)
    hashed[(ROWS,)](x)
    within_row[(ROWS,)](x, table, COLUMNS)
