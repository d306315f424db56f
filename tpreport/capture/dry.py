"""A stand-in GPU: Triton's real JIT and compiler run for a target, and launches do nothing."""

from types import SimpleNamespace
from typing import Any

import triton
from triton.backends import Backend, backends
from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase
from triton.compiler.compiler import make_backend, max_shared_mem
from triton.runtime import driver
from triton.runtime.autotuner import Autotuner

from tpreport.capture.patches import Function, Patches
from tpreport.hardware import ARCHITECTURES


def _launcher(src: Any, metadata: Any) -> Function:
    def launch(
        x: int, y: int, z: int, stream: int, function: int, packed: Any, info: Any, enter: Any, leave: Any, *args: Any
    ) -> None:
        for hook in (enter, leave):
            if hook is not None:
                hook(info)

    return launch


def _benchmark(call: Function, quantiles: Any = None, **options: Any) -> Any:
    """Every config that compiles ties, so the first one runs on."""
    call()
    return [1.0] * len(quantiles) if quantiles else 1.0


def _driver_type(name: str) -> Any:
    if name.startswith("sm_"):
        target = GPUTarget("cuda", int(name[3:]), 32)
    else:
        target = GPUTarget("hip", name, 64 if name.startswith("gfx9") else 32)
    shared = ARCHITECTURES[name].shared_limit if name in ARCHITECTURES else 1 << 30

    class DryDriver(DriverBase):  # type: ignore[misc]
        launcher_cls = staticmethod(_launcher)
        utils = SimpleNamespace(
            get_device_properties=lambda device: {"max_shared_mem": shared, "multiprocessor_count": 128},
            load_binary=lambda *args: (1, 1, 0, 0, 1024),  # module, function, registers, spills, most threads
            unload_module=lambda module: None,
        )

        @classmethod
        def is_active(cls) -> bool:
            return False

        def map_python_to_cpp_type(self, name: str) -> str:
            return name

        def get_current_target(self) -> Any:
            return target

        def get_current_device(self) -> Any:
            return name  # keys Triton's per-device caches, so kernels of other targets and of a real GPU stay apart

        def get_current_stream(self, device: Any = None) -> int:
            return 0

        def get_active_torch_device(self) -> Any:
            import torch

            return torch.device("cpu")

        def get_benchmarker(self) -> Function:
            return _benchmark

    return DryDriver


def install(name: str, patches: Patches) -> None:
    driver_type = _driver_type(name)
    target, before = driver_type().get_current_target(), vars(driver).copy()
    driver.set_active(driver_type())
    patches.on_undo(lambda: vars(driver).update(before))
    patches.on_undo(max_shared_mem.cache_clear)

    # Made-up timings must not reach the caches that a run on a real GPU reads.
    @patches.wrap(Autotuner, "check_disk_cache")
    def _(original: Function) -> Function:
        return lambda autotuner, key, configs, bench: bool(bench())

    @patches.wrap(Autotuner, "run")
    def _(run: Function) -> Function:
        def wrapper(autotuner: Any, /, *args: Any, **kwargs: Any) -> Any:
            if autotuner.cache is not tuned.get(id(autotuner)):
                patches.set(autotuner, "cache", tuned.setdefault(id(autotuner), {}))
                patches.on_undo(lambda: vars(autotuner).pop("do_bench", None))
            return run(autotuner, *args, **kwargs)

        tuned: dict[int, dict[Any, Any]] = {}
        return wrapper

    @patches.wrap(triton.compiler.CompiledKernel, "_init_handles")
    def _(load: Function) -> Function:
        def wrapper(kernel: Any) -> None:
            load(kernel)
            kernel._module_pid = None  # else a real driver is asked to unload the stand-in's handle

        return wrapper

    # Inductor writes Triton for CPU tensors if a backend is named "cpu". This one compiles for the target.
    class Compiler:
        @staticmethod
        def supports_target(other: Any) -> bool:
            return bool(other.backend == "cpu")

        def __new__(cls, other: Any) -> Any:
            return make_backend(target)

    backends["cpu"] = Backend(Compiler, driver_type)
    patches.on_undo(lambda: backends.pop("cpu"))
    patches.on_import("torch._inductor.config", lambda config: _switch_inductor(config, patches))
    patches.on_import(
        "torch._inductor.runtime.triton_heuristics", lambda module: _untime_inductor(module, target, patches)
    )


def _switch_inductor(config: Any, patches: Patches) -> None:
    patches.set(config, "cpu_backend", "triton")
    patches.set(config, "autotune_local_cache", False)
    patches.set(config, "fx_graph_cache", False)  # its key does not know the target


def _untime_inductor(heuristics: Any, target: Any, patches: Patches) -> None:
    patches.set(heuristics, "GPUTarget", lambda *args: target)

    @patches.wrap(heuristics.CachingAutotuner, "bench")
    def _(bench: Function) -> Function:
        def wrapper(autotuner: Any, launcher: Any, /, *args: Any, with_profiler: bool = False, **kwargs: Any) -> Any:
            return _benchmark(lambda: launcher(*args, **kwargs, stream=0))

        return wrapper
