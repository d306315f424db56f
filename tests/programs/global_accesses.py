"""Accesses that AMD's compiler leaves global. A kernel's second launch, if it has one, applies the advice."""

import torch
import triton
import triton.language as tl


@triton.jit
def gather(x, index, out):
    lanes = tl.arange(0, 256)
    tl.store(out + lanes, tl.load(x + tl.load(index + lanes)))


@triton.jit
def in_slice(x, index, out):
    gather(x, index, out)


@triton.jit
def in_large(x, index, out):
    gather(x, index, out)


@triton.jit
def switched_off(x, index, out):
    gather(x, index, out)


@triton.jit
def wide_index(x, stride):
    tl.store(x + tl.program_id(0).to(tl.int64) * stride + tl.arange(0, 256).to(tl.int64) * stride, 1)


@triton.jit
def hinted_scalar(x, index):
    tl.store(x + tl.multiple_of(tl.load(index), 16) + tl.arange(0, 256), 1)


@triton.jit
def maybe_negative(x, stride):
    tl.store(x + tl.program_id(0) * stride + tl.arange(0, 256) - stride, 1)


@triton.jit
def scattered(table):
    tl.store(tl.load(table + tl.arange(0, 256)).to(tl.pointer_type(tl.float32)), 1)


@triton.jit
def add_bfloat16(x):
    tl.atomic_add(x + tl.arange(0, 1024), 1.0)


@triton.jit
def atomics_off(x):
    tl.atomic_add(x + tl.arange(0, 256), 1.0)


@triton.jit
def maximum(x, out):
    tl.atomic_max(out + tl.arange(0, 256), tl.load(x + tl.arange(0, 256)))


@triton.jit
def scoped(x, SCOPE: tl.constexpr):
    tl.atomic_add(x + tl.arange(0, 256), 1.0, scope=SCOPE)


@triton.jit
def two_reasons(x, counts):
    tl.atomic_add(x + tl.arange(0, 256), 1.0, scope="sys")
    tl.atomic_min(counts + tl.arange(0, 256), 1)


@triton.jit
def pipelined(x, y, out, turns):
    tile = tl.arange(0, 32)[:, None] * 32 + tl.arange(0, 32)[None, :]
    total = tl.zeros((32, 32), tl.float32)
    for turn in range(turns):
        total = tl.dot(tl.load(x + turn * 1024 + tile), tl.load(y + turn * 1024 + tile), total)
    tl.store(out + tile, total)


if __name__ == "__main__":
    x, index = torch.zeros(4096), torch.zeros(256, dtype=torch.int32)
    large = torch.empty(2**29 + 1024)  # never touched, so never really allocated
    for view in (large[:4096], large[:4096].clone()):
        in_slice[(1,)](view, index.long(), x)
    in_large[(1,)](large, index, x)
    wide_index[(1,)](x, 16)
    hinted_scalar[(1,)](x, index)
    maybe_negative[(2,)](x, 256)
    scattered[(1,)](index.long())
    add_bfloat16[(1,)](x.bfloat16())
    maximum[(1,)](x, x)
    for scope in ("sys", "gpu"):
        scoped[(1,)](x, scope)
    pipelined[(1,)](x.half(), x.half(), x, 4, num_stages=2)
    two_reasons[(1,)](x, index)
    for setting in (False, True):
        triton.knobs.amd.use_buffer_atomics = setting
        atomics_off.device_caches.clear()
        atomics_off[(1,)](x)
    for setting in (False, True):
        triton.knobs.amd.use_buffer_ops = setting
        switched_off[(1,)](x, index, x)
