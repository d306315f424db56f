"""Faults on a real GPU: python real_faults.py WAY."""

import sys
from contextlib import suppress

import torch
import triton
import triton.language as tl


@triton.jit
def guilty(out_ptr, offset):
    tl.store(out_ptr + offset + tl.arange(0, 32), 1.0)


@triton.jit
def innocent(out_ptr):
    tl.store(out_ptr + tl.arange(0, 32), 2.0)


def late(out):
    guilty[(1,)](out, 2**40)
    for _ in range(20):
        innocent[(1,)](out)
    torch.cuda.synchronize()


def caught(out):
    with suppress(RuntimeError):
        guilty[(1,)](out, 2**40)
        torch.cuda.synchronize()
    innocent[(1,)](out)


def in_torch(out):
    out[torch.tensor([5000], device="cuda")].item()


def out_of_memory(out):
    torch.empty(1 << 45, device="cuda")


if __name__ == "__main__":
    out = torch.zeros(32, device="cuda")
    guilty[(1,)](out, 0)
    innocent[(1,)](out)
    globals()[sys.argv[1]](out)
