"""static_launches.py PROGRAM: runs it under a target, with Inductor's static launcher and graph cache as on a GPU.

Only the launcher's C part is replaced. It prints the number of graphs and of static kernels that came from the cache.
"""

import runpy
import sys
from types import SimpleNamespace

import torch
import triton
from torch._inductor.runtime import static_triton_launcher, triton_heuristics

Launcher = triton.runtime.driver.active.launcher_cls
decide = triton_heuristics.StaticTritonCompileResult.can_statically_launch


class Driver:
    def _load_kernel(self, path, name, shared, device):
        loaded = (name, 32, 0)
        return (None, *loaded) if hasattr(static_triton_launcher.StaticallyLaunchedCudaKernel, "close") else loaded

    def _unload_kernel(self, module):
        pass

    def _launch_kernel(self, name, *args):
        Launcher(None, SimpleNamespace(name=name))(1, 1, 1, 0, 0, None, None, None, None)


def decide_as_on_a_gpu(kernel, inductor_meta, triton_meta, heuristic_type):
    return decide(kernel, inductor_meta, triton_meta | {"device_type": "cuda", "device": 0}, heuristic_type)


static_triton_launcher.StaticallyLaunchedCudaKernel.C_impl = Driver()
triton_heuristics.StaticTritonCompileResult.can_statically_launch = staticmethod(decide_as_on_a_gpu)
static_triton_launcher.StaticallyLaunchedCudaKernel._current_device = lambda self: 0
triton_heuristics.GPU_KERNEL_BIN_EXTS["cpu"] = ".cubin"
triton_heuristics._resolve_load_device = lambda device, device_type: device if device_type == "cpu" else 0
torch._inductor.config.fx_graph_cache = True
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
counters = torch._dynamo.utils.counters["inductor"]
print(counters["fxgraph_cache_hit"], counters["triton_bundler_load_static_autotuner"])
