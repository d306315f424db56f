"""keep_outputs.py FOLDER PROGRAM: runs it, and saves the tensors after each variant's first real launch."""

import runpy
import sys
import traceback
from pathlib import Path

import torch
from triton.backends.nvidia.driver import CudaLauncher

folder, program = Path(sys.argv[1]), sys.argv[2]
create, launch = CudaLauncher.__init__, CudaLauncher.__call__


def tensors(value):
    if isinstance(value, tuple):
        return [tensor for item in value for tensor in tensors(item)]
    if isinstance(value, torch.Tensor):
        return [value.detach().cpu()]
    return tensors(value.base) if hasattr(value, "base") else []


def remember_hash(self, source, metadata):
    create(self, source, metadata)
    self.variant = metadata.hash


def launch_and_keep(self, *args):
    launch(self, *args)
    path = folder / f"{self.variant[:8]}.pt"
    if not path.exists() and not any(
        frame.f_code.co_name in ("_bench", "bench") for frame, _ in traceback.walk_stack(None)
    ):
        torch.save(tensors(args), path)


CudaLauncher.__init__, CudaLauncher.__call__ = remember_hash, launch_and_keep
sys.argv = [program]
runpy.run_path(program, run_name="__main__")
