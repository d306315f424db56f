"""Kernels that run short of registers or memory. Each argument is a launch in JSON: a kernel and its keywords."""

import contextlib
import json
import sys

import triton
import triton.language as tl


class Pointer:
    """Stands for a small tensor, so that torch need not be imported."""

    def __init__(self, dtype):
        self.dtype = dtype

    def data_ptr(self):
        return 1024

    def ptr_range(self):
        return 1 << 20


@triton.jit
def softmax(x, out, BLOCK: tl.constexpr, STRIDE: tl.constexpr):
    at = tl.program_id(0) * STRIDE + tl.arange(0, BLOCK)
    row = tl.load(x + at)
    powers = tl.exp(row - tl.max(row))
    tl.store(out + at, powers / tl.sum(powers))


@triton.jit
def triton_per_fused_softmax_0(x, out, BLOCK: tl.constexpr, STRIDE: tl.constexpr):
    """Named as Inductor names its kernels."""
    softmax(x, out, BLOCK, STRIDE)


@triton.jit
def indices(COUNT: tl.constexpr):
    return tl.arange(0, COUNT)


@triton.jit
def matmul(a, b, c, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr, GROUP: tl.constexpr, VOCAB: tl.constexpr):
    m, n, k = indices(BM), indices(COUNT=BN), tl.arange(0, BK)
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(0, K, BK):
        left = tl.load(a + m[:, None] * K + (start + k)[None, :]).to(tl.bfloat16)
        right = tl.load(b + n[None, :] * K + (start + k)[:, None])
        total = tl.dot(left, right, total)
    tl.store(c + m[:, None] * VOCAB + n[None, :], total.to(tl.bfloat16))


@triton.jit
def staged_matmul(a, b, c, K, TILE: tl.constexpr, STAGES: tl.constexpr):
    at = tl.arange(0, TILE)
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in tl.range(0, K, TILE, num_stages=STAGES):
        offsets = at[:, None] * K + (start + at)[None, :]
        total = tl.dot(tl.load(a + offsets), tl.load(b + offsets), total)
    tl.store(c + at[:, None] * TILE + at[None, :], total.to(tl.bfloat16))


@triton.jit
def attention(q, k, v, out, N, BM: tl.constexpr, BN: tl.constexpr, D: tl.constexpr):
    m, d = tl.program_id(0) * BM + tl.arange(0, BM), tl.arange(0, D)
    query = tl.load(q + m[:, None] * D + d[None, :])
    total = tl.zeros([BM, D], tl.float32)
    top = tl.full([BM], -1e9, tl.float32)
    for start in range(0, N, BN):
        n = start + tl.arange(0, BN)
        scores = tl.dot(query, tl.trans(tl.load(k + n[:, None] * D + d[None, :])))
        new_top = tl.maximum(top, tl.max(scores, 1))
        weights = tl.exp(scores - new_top[:, None]).to(tl.bfloat16)
        total *= tl.exp(top - new_top)[:, None]
        total = tl.dot(weights, tl.load(v + n[:, None] * D + d[None, :]), total)
        top = new_top
    tl.store(out + m[:, None] * D + d[None, :], total.to(tl.bfloat16))


@triton.jit
def scaled_dot(a, b, scales, c, LEFT: tl.constexpr, RIGHT: tl.constexpr):
    """One 128 x 256 x 128 product, whatever the formats."""
    LEFT_BYTES: tl.constexpr = 64 if LEFT == "e2m1" else 128
    RIGHT_BYTES: tl.constexpr = 64 if RIGHT == "e2m1" else 128
    m, n, groups = tl.arange(0, 128), tl.arange(0, 256), tl.arange(0, 4)
    left = tl.load(a + m[:, None] * LEFT_BYTES + tl.arange(0, LEFT_BYTES)[None, :])
    right = tl.load(b + n[None, :] * RIGHT_BYTES + tl.arange(0, RIGHT_BYTES)[:, None])
    left_scales = tl.load(scales + m[:, None] * 4 + groups[None, :])
    right_scales = tl.load(scales + n[:, None] * 4 + groups[None, :])
    product = tl.dot_scaled(left, left_scales, LEFT, right, right_scales, RIGHT)
    tl.store(c + m[:, None] * 256 + n[None, :], product.to(tl.bfloat16))


@triton.jit
def transpose(x, out, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    rows, columns = tl.arange(0, ROWS)[:, None], tl.arange(0, COLUMNS)[None, :]
    tl.store(out + columns * ROWS + rows, tl.load(x + rows * COLUMNS + columns))


FLOATS, HALVES, SHORTS, BYTES = map(Pointer, (tl.float32, tl.bfloat16, tl.int16, tl.uint8))
LAUNCHES = {
    "softmax": (softmax, FLOATS, FLOATS),
    "generated": (triton_per_fused_softmax_0, FLOATS, FLOATS),
    "matmul": (matmul, HALVES, HALVES, HALVES, 1024),
    "casting_matmul": (matmul, SHORTS, HALVES, HALVES, 1024),
    "staged_matmul": (staged_matmul, HALVES, HALVES, HALVES, 1024),
    "attention": (attention, HALVES, HALVES, HALVES, HALVES, 1024),
    "scaled_dot": (scaled_dot, BYTES, BYTES, BYTES, HALVES),
    "transpose": (transpose, FLOATS, FLOATS),
}

for launch in sys.argv[1:]:
    name, keywords = json.loads(launch)
    kernel, *arguments = LAUNCHES[name]
    with contextlib.suppress(triton.OutOfResources):
        kernel[(4096,)](*arguments, **keywords)
