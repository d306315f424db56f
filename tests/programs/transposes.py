"""Loops that convert layouts: avoidably, each beside its cure, and because they must."""

import torch
import triton
import triton.language as tl

SIDE = tl.constexpr(64)


@triton.jit
def tile(step, BY_ROWS: tl.constexpr):
    rows, columns = tl.arange(0, SIDE)[:, None], tl.arange(0, SIDE)[None, :]
    if BY_ROWS:
        rows *= SIDE
    else:
        columns *= SIDE
    return step * SIDE * SIDE + rows + columns


@triton.jit
def mixed_orders(x_ptr, y_ptr, n):
    for step in range(n):
        tl.store(y_ptr + tile(step, False), tl.load(x_ptr + tile(step, True)) * 2)


@triton.jit
def same_order(x_ptr, y_ptr, n):
    for step in range(n):
        tl.store(y_ptr + tile(step, True), tl.load(x_ptr + tile(step, True)) * 2)


@triton.jit
def one_sum(x_ptr, y_ptr, n):
    total = tl.zeros((SIDE, SIDE), tl.float32)
    for step in range(n):
        total += tl.load(x_ptr + tile(step, True)) + tl.trans(tl.load(y_ptr + tile(step, True)))
    tl.store(x_ptr + tile(0, True), total)


@triton.jit
def two_sums(x_ptr, y_ptr, n):
    x_total = tl.zeros((SIDE, SIDE), tl.float32)
    y_total = tl.zeros((SIDE, SIDE), tl.float32)
    for step in range(n):
        x_total += tl.load(x_ptr + tile(step, True))
        y_total += tl.load(y_ptr + tile(step, True))
    tl.store(x_ptr + tile(0, True), x_total + tl.trans(y_total))


@triton.jit
def stored_product(x_ptr, y_ptr, n):
    for step in range(n):
        x = tl.load(x_ptr + tile(step, True)).to(tl.float16)
        tl.store(y_ptr + tile(step, False), tl.dot(x, x))


@triton.jit
def mixed_widths(x_ptr, y_ptr, n):
    offsets = tl.arange(0, 4096)
    for step in range(n):
        tl.store(y_ptr + step + offsets, tl.load(x_ptr + step * 4096 + offsets))


@triton.jit
def rarely(x_ptr, y_ptr, n):
    for step in range(n):
        x = tl.load(x_ptr + tile(step, True))
        if step % 100 == 0:
            tl.store(y_ptr + tile(step, False), x)


if __name__ == "__main__":
    x, y = torch.zeros(1 << 14), torch.zeros(1 << 14)
    for kernel in (mixed_orders, same_order, one_sum, two_sums, stored_product, mixed_widths, rarely):
        kernel[(1,)](x, y, 3)
