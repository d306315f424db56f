"""timed_tuning.py FOLDER: several runs and ranks of an autotuned kernel, whose winner the benchmark decides.

The stand-in GPU is installed by hand, so that the recorder takes the timings for real ones.
"""

import os
import sys
import time
from pathlib import Path

import torch
import triton
import triton.language as tl

import tpreport
from tpreport.capture import standin
from tpreport.capture.patches import Patches

SMALL, SPILLING = 128, 8192


@triton.jit(do_not_specialize=["n"])
def centre(x_ptr, n, BLOCK: tl.constexpr):
    x = tl.load(x_ptr + tl.arange(0, BLOCK))
    tl.store(x_ptr + tl.arange(0, BLOCK), x - tl.sum(x) / n)


def run(name, fastest, blocks=(SMALL, SPILLING), lengths=(32,), rank=None):
    configs = [triton.Config({"BLOCK": block}, num_warps=1) for block in blocks]
    timings = iter([1.0 if block == fastest else 2.0 for block in blocks] * len(lengths))

    def benchmark(call, quantiles):
        call()
        time.sleep(0.005)
        return [next(timings)] * len(quantiles)

    if os.fork():
        _, status = os.wait()
        assert status == 0
        return
    if rank is not None:
        os.environ["RANK"] = str(rank)
    kernel = triton.autotune(configs, key=["n"], do_bench=benchmark)(centre)
    with tpreport.record(Path(sys.argv[1], name)):
        for n in lengths:
            kernel[(1,)](torch.zeros(SPILLING), n)
    sys.exit()


standin.install("sm_90", Patches())
run("small wins", SMALL)
run("small wins again", SMALL)
run("spilling wins", SPILLING)
run("many lengths", SMALL, lengths=range(100, 120))
for rank, fastest in enumerate((SMALL, SPILLING)):
    run("ranks disagree", fastest, rank=rank)
    run("ranks pinned", fastest, blocks=[SMALL], rank=rank)
    run("ranks unlike", fastest, blocks=[fastest], rank=rank)
    run("ranks share keys", SMALL, lengths=range(100, 108), rank=rank)
