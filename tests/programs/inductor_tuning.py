"""Inductor's own max-autotune, with just enough changed to run on CPU tensors under --target.

One of its two templates does not compile. Then that one is the only choice, which Inductor cannot get past.
"""

import contextlib

import torch
import triton
from torch._dynamo.device_interface import CpuInterface
from torch._inductor.exc import InductorError
from torch._inductor.runtime.benchmarking import Benchmarker
from torch._inductor.virtualized import V

OPTIONS = {"max_autotune": True, "max_autotune_gemm_backends": "TRITON", "benchmark_fusion": True}

heuristics = V.choices.get_config_heuristics("cpu")
Config = type(heuristics.mm_configs[0])
FITS = Config(block_m=64, block_n=64, block_k=32, num_stages=1, num_warps=4)
TOO_MANY_WARPS = Config(block_m=128, block_n=128, block_k=16, num_stages=1, num_warps=64)


def offer(*configs):
    type(heuristics).preprocess_mm_configs = lambda self, *args, **kwargs: self._finalize_mm_configs(list(configs))


def zeros(*shape):
    return torch.zeros(shape, dtype=torch.float16)


def count_launches(benchmarker, call, *args, **options):
    """In place of a time, so that one fused kernel always beats two. By the clock, a busy machine decides otherwise."""
    before = len(launches)
    call()
    return float(len(launches) - before)


launches = []
triton.knobs.runtime.launch_enter_hook.add(launches.append)
Benchmarker.benchmark_cpu = count_launches
CpuInterface.device = lambda device: contextlib.nullcontext()

offer(FITS, TOO_MANY_WARPS)
torch.compile(lambda x, weights: torch.relu(x @ weights), options=OPTIONS)(zeros(64, 64), zeros(64, 64))

offer(TOO_MANY_WARPS)
with contextlib.suppress(InductorError):
    torch.compile(lambda x, weights: x @ weights, options=OPTIONS)(zeros(64, 128), zeros(128, 64))
