"""A few kernels with something to show: autotuning, a spill, recompiles and a failure."""

import torch
import triton
import triton.language as tl

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


@triton.jit
def leaky_relu(x):
    return tl.where(x >= 0, x, 0.01 * x)


@triton.autotune(
    configs=[
        triton.Config({"BM": 32, "BN": 32}, num_warps=4, num_stages=2),
        triton.Config({"BM": 64, "BN": 64}, num_warps=4, num_stages=3),
        triton.Config({"BM": 128, "BN": 64}, num_warps=8, num_stages=3),
    ],
    key=["N"],
)
@triton.jit
def matmul(a_ptr, b_ptr, c_ptr, N, BM: tl.constexpr, BN: tl.constexpr):
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    cols = tl.program_id(1) * BN + tl.arange(0, BN)
    depth = tl.arange(0, 32)
    total = tl.zeros((BM, BN), tl.float32)
    for k in range(0, N, 32):
        a = tl.load(a_ptr + rows[:, None] * N + (k + depth)[None, :])
        b = tl.load(b_ptr + (k + depth)[:, None] * N + cols[None, :])
        total = tl.dot(a, b, total)
    result = leaky_relu(total).to(tl.float16)
    tl.store(c_ptr + rows[:, None] * N + cols[None, :], result)


@triton.jit
def centre(x_ptr, WIDTH: tl.constexpr):
    row = x_ptr + tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    x = tl.load(row)
    tl.store(row, x - tl.sum(x) / WIDTH)


@triton.jit
def scale(x_ptr, factor, n):
    offsets = tl.program_id(0) * 256 + tl.arange(0, 256)
    x = tl.load(x_ptr + offsets, mask=offsets < n)
    tl.store(x_ptr + offsets, x * factor, mask=offsets < n)


@triton.jit
def add_bias(x_ptr, bias_ptr):
    x = tl.load(x_ptr + tl.arange(0, 128))
    bias = tl.load(bias_ptr + tl.arange(0, 64))
    tl.store(x_ptr + tl.arange(0, 128), x + bias)


def main():
    torch.manual_seed(0)
    size = 2048
    a, b, c = (torch.randn(size, size, device=DEVICE).half() for _ in range(3))
    for _ in range(10):
        matmul[lambda meta: (size // meta["BM"], size // meta["BN"])](a, b, c, size)
    x = torch.randn(1024, device=DEVICE)
    for n in (1024, 1000, 1):
        scale[(triton.cdiv(n, 256),)](x, 0.5, n)
    centre[(64,)](torch.randn(64, 8192, device=DEVICE), WIDTH=8192, num_warps=1)  # too few warps for such a row
    add_bias[(1,)](x, x)  # does not compile


if __name__ == "__main__":
    main()
