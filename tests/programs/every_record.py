"""Makes each kind of record that stands for many launches. Record it with a small --log-budget."""

import contextlib

import torch
import triton
import triton.language as tl

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
failing = False


@triton.jit
def scale(x, factor, BLOCK: tl.constexpr):
    i = tl.arange(0, BLOCK)
    tl.store(x + i, tl.load(x + i) * factor)


@torch.library.custom_op("example::check", mutates_args=())
def check(x: torch.Tensor) -> torch.Tensor:
    if failing:
        raise ValueError
    return x.clone()


check.register_fake(torch.empty_like)
step = torch.compile(lambda x: check(x.abs()).neg())
x = torch.ones(8, device=DEVICE)
for _ in range(4):
    step(x)
step(x)
failing = True
with contextlib.suppress(ValueError):
    step(x)
scale[(1,)](x, 0.5, BLOCK=8)
if DEVICE == "cuda":
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        scale[(1,)](x, 2.0, BLOCK=8)
    for _ in range(3):
        graph.replay()
for _ in range(45_000):
    scale[(1,)](x, 1.0, BLOCK=8)
