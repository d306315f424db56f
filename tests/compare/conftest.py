"""Runs of one small program, with edits."""

import sys

import pytest
from helpers import (
    execute,
    program,
)

KERNELS = """
@triton.jit
def centre(x_ptr, WIDTH: tl.constexpr):
    x = tl.load(x_ptr + tl.arange(0, WIDTH))
    tl.store(x_ptr + tl.arange(0, WIDTH), x - tl.sum(x))
@triton.jit
def old_only(x_ptr): tl.store(x_ptr, 1.0)
x = torch.linspace(0, 1, 16384)
centre[(1,)](x, WIDTH=1024, num_warps=1)
old_only[(1,)](x)
"""


@pytest.fixture(scope="session")
def run_of(once):
    """run_of(name, edits) gives the logs of the program after each text in `edits` is replaced."""

    def get(name, edits=None, python=sys.executable):
        text = KERNELS
        for old, new in (edits or {}).items():
            assert old in text
            text = text.replace(old, new)

        def make(folder):
            options = ["-o", folder / "logs", "--target", "sm_90", "--blobs"]
            execute(python, "-m", "tpreport", "run", *options, "--", python, program(folder, text))

        return once(f"diff-{name}", make) / "logs"

    return get
