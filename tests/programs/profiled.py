"""profiled.py PROGRAM: runs it under torch.profiler, and prints the launches of each Inductor kernel as JSON."""

import json
import runpy
import sys
from collections import Counter

import torch

with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
    runpy.run_path(sys.argv[1], run_name="__main__")
events = profile.profiler.kineto_results.events()
names = [event.name() for event in events if event.device_type() == torch.autograd.DeviceType.CUDA]
print(json.dumps(Counter(name for name in names if name.startswith("triton_"))))
