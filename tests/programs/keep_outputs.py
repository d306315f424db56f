"""keep_outputs.py FOLDER PROGRAM: runs it, and saves the tensors after each variant's first real launch."""

import runpy
import sys
import traceback
from pathlib import Path

import torch
from torch._inductor.runtime.static_triton_launcher import StaticallyLaunchedTritonKernel
from triton.backends.nvidia.driver import CudaLauncher

folder, program = Path(sys.argv[1]), sys.argv[2]
create, launch = CudaLauncher.__init__, CudaLauncher.__call__
run_static = StaticallyLaunchedTritonKernel.run


def tensors(value):
    if isinstance(value, tuple):
        return [tensor for item in value for tensor in tensors(item)]
    if isinstance(value, torch.Tensor):
        return [value.detach().cpu()]
    return tensors(value.base) if hasattr(value, "base") else []


def remember_hash(self, source, metadata):
    create(self, source, metadata)
    self.variant = metadata.hash


def keep(variant, args):
    path = folder / f"{variant[:8]}.pt"
    if not path.exists() and not any(
        frame.f_code.co_name in ("_bench", "bench") for frame, _ in traceback.walk_stack(None)
    ):
        torch.save(tensors(args), path)


def launch_and_keep(self, *args):
    launch(self, *args)
    keep(self.variant, args)


def run_and_keep(self, *args):
    run_static(self, *args)
    keep(self.hash, args)


CudaLauncher.__init__, CudaLauncher.__call__ = remember_hash, launch_and_keep
StaticallyLaunchedTritonKernel.run = run_and_keep
sys.argv = [program]
runpy.run_path(program, run_name="__main__")
