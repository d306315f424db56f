"""Compiled functions whose launches are hard to count: python graph_shapes.py.

It prints a digest of the results, then how many frames Dynamo compiled.
"""

import hashlib

import torch
import triton
import triton.language as tl
from torch.utils.checkpoint import checkpoint

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
torch._dynamo.config.capture_scalar_outputs = True


@triton.jit
def own_double(x, out, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.load(x + i, i < n) * 2, i < n)


def doubled(x):
    out = torch.empty_like(x)
    own_double[(triton.cdiv(x.numel(), 64),)](x, out, x.numel(), BLOCK=64)
    return out


@torch.library.custom_op("shapes::repeated", mutates_args=())
def repeated(x: torch.Tensor, times: torch.Tensor) -> torch.Tensor:
    for _ in range(int(times)):
        x = doubled(x)
    return x.clone()


repeated.register_fake(lambda x, times: torch.empty_like(x))


@torch.compile(dynamic=True)
def dynamic(x):
    return (x * 3).exp()


@torch.compile
def broken(x):
    x = x.sin()
    torch._dynamo.graph_break()
    return x.cos()


@torch.compile
def checkpointed(x, weight):
    return checkpoint(lambda x: (x @ weight).tanh() @ weight, x, use_reentrant=False)


@torch.compile
def with_own_kernel(x):
    return doubled(x + 2) - 1


@torch.compile
def with_operation(x, times):
    return repeated(x.abs(), times).sqrt()


@torch.compile
def branching(x, flag):
    return torch.cond(flag, lambda x: x.floor(), lambda x: (x.ceil() @ x).relu(), [x])


def main():
    torch.manual_seed(0)
    weight = torch.randn(16, 16, device=DEVICE, requires_grad=True)
    results = []
    for step in range(7):
        x = torch.randn(16, 16, device=DEVICE)
        checkpointed(x, weight).sum().backward()
        results += [
            dynamic(torch.randn(50 + 3000 * (step % 2), device=DEVICE)),
            broken(x),
            with_own_kernel(x),
            with_operation(x, torch.tensor(step % 3)),
            branching(x, torch.tensor(step % 3 == 0)),
            weight.grad.clone(),
        ]
    print(hashlib.sha256(b"".join(one.cpu().numpy().tobytes() for one in results)).hexdigest())
    print(torch._dynamo.utils.counters["frames"]["total"])


if __name__ == "__main__":
    main()
