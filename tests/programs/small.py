"""Two quick kernels, one with a helper in another file."""

import torch
import triton
import triton.language as tl
from zoo import add
from zoo_helpers import leaky


@triton.jit
def activate(x_ptr):
    offsets = tl.arange(0, 128)
    tl.store(x_ptr + offsets, leaky(tl.load(x_ptr + offsets)))


def main():
    torch.manual_seed(0)
    for n in (1024, 1024, 1000, 1024):
        add[(4,)](torch.randn(n), torch.randn(n), torch.zeros(n), n, BLOCK=256)
    activate[(1,)](torch.randn(128))


if __name__ == "__main__":
    main()
