"""Tensors full of NaN, inside tuples, wrappers and descriptors."""

import torch
import triton
import triton.language as tl
from large_tensors import View
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.jit
def copy_nested(view, pairs, wrapped):
    lanes = tl.arange(0, 128)
    total = tl.load(view.base + lanes) + tl.load(pairs[0][1] + lanes) + tl.load(wrapped + lanes)
    tl.store(pairs[1].base + lanes, total)


@triton.jit
def copy_described(descriptors):
    descriptors[1].store([0, 0], descriptors[0].load([0, 0]))


def nans():
    return torch.full((16, 16), float("nan"))


if __name__ == "__main__":
    copy_nested[(1,)](View(nans(), 16), ((nans(), nans()), View(nans(), 16)), triton.reinterpret(nans(), tl.float32))
    copy_described[(1,)](tuple(TensorDescriptor.from_tensor(nans(), [16, 16]) for _ in range(2)))
