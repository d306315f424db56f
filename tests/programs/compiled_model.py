"""A small function under torch.compile, with a reduction, Inductor's helpers and a device assert."""

import torch


@torch.compile
def step(x, table, index):
    return torch.softmax(table[index] * x, -1).amax(0) + x.sin().cumsum(-1).sum(0)


if __name__ == "__main__":
    device = "cuda" if torch.cuda.is_available() else "cpu"
    for _ in range(3):
        step(
            torch.randn(64, 96, device=device),
            torch.randn(10, 96, device=device),
            torch.randint(10, (64,), device=device),
        )
