"""A matmul that needs more tensor memory than sm_100 has."""

import torch
import triton
import triton.language as tl


@triton.jit
def cast_mm(a, b, c, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    m, n, k = tl.arange(0, BM), tl.arange(0, BN), tl.arange(0, BK)
    acc = tl.zeros((BM, BN), tl.float32)
    for s in range(0, K, BK):
        x = tl.load(a + m[:, None] * K + (s + k)[None, :]).to(tl.bfloat16)
        y = tl.load(b + n[None, :] * K + (s + k)[:, None])
        acc = tl.dot(x, y, acc)
    tl.store(c + m[:, None] * BN + n[None, :], acc.to(tl.bfloat16))


a = torch.zeros(256, 1024, dtype=torch.int16)
b = torch.zeros(256, 1024, dtype=torch.bfloat16)
cast_mm[(1,)](a, b, b, 1024, 256, 256, 32, num_stages=2, num_warps=8)
