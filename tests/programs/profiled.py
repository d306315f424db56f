"""profiled.py PROGRAM ARGUMENTS: runs it under torch.profiler, and prints each Triton kernel's launches as JSON."""

import gc
import json
import runpy
import sys
from collections import Counter

import torch
import triton

with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
    sys.argv = sys.argv[1:]
    kept = runpy.run_path(sys.argv[0], run_name="__main__")
written = {one.__name__ for one in gc.get_objects() if issubclass(type(one), triton.JITFunction)}
events = profile.profiler.kineto_results.events()
names = [event.name() for event in events if event.device_type() == torch.autograd.DeviceType.CUDA]
print(json.dumps(Counter(name for name in names if name.startswith("triton_") or name in written)))
