"""The driver that Triton talks to in place of a GPU's."""

from types import SimpleNamespace
from typing import Any, NamedTuple

from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase
from triton.compiler.compiler import CompiledKernel, max_shared_mem
from triton.runtime import driver

from tpreport.capture import cubin
from tpreport.capture.patches import Function, Patches
from tpreport.hardware import ARCHITECTURES, MOST_THREADS, SCHEDULERS, is_amd

_UNLIMITED_SHARED_BYTES = 1 << 30  # for a target whose limit is unknown; the report says that fit was not checked
_MULTIPROCESSORS = 128
_MADE_UP_MS = 1.0


class _LoadedBinary(NamedTuple):
    module: int = 1
    function: int = 1
    registers: int = 0
    spills: int = 0
    most_threads: int = MOST_THREADS


class Launcher:
    """Calls the launch hooks, and nothing else."""

    def __init__(self, src: Any, metadata: Any) -> None:
        pass

    def __call__(
        self,
        grid_x: int,
        grid_y: int,
        grid_z: int,
        stream: int,
        function: int,
        packed_metadata: Any,
        launch_metadata: Any,
        enter_hook: Function | None,
        exit_hook: Function | None,
        *args: Any,
    ) -> None:
        for hook in (enter_hook, exit_hook):
            if hook is not None:
                hook(launch_metadata)


def benchmark(call: Function, quantiles: Any = None, **options: Any) -> Any:
    """Every config that compiles ties, so the first one runs on."""
    call()
    return [_MADE_UP_MS for _ in quantiles] if quantiles else _MADE_UP_MS


def install(name: str, patches: Patches) -> Any:
    """Make a driver for the named target the active one, and return its class."""
    driver_type = _driver_type(name)
    before = vars(driver).copy()
    driver.set_active(driver_type())
    patches.on_undo(lambda: vars(driver).update(before))
    patches.on_undo(max_shared_mem.cache_clear)

    @patches.wrap(CompiledKernel, "_init_handles", "a real driver may be asked to unload a kernel that it never loaded")
    def _(load: Function) -> Function:
        def wrapper(kernel: Any) -> None:
            load(kernel)
            kernel._module_pid = None  # Triton unloads only the modules of its own process

        return wrapper

    return driver_type


def _target(name: str) -> Any:
    if name.startswith("sm_"):
        return GPUTarget("cuda", int(name.removeprefix("sm_")), 32)
    warp_size = 64 if name.startswith("gfx9") else 32
    return GPUTarget("hip", name, warp_size)


def _most_threads(name: str, binary: bytes) -> int:
    """A block's registers must fit on one SM. `maxnreg` can make ptxas take more; AMD's compiler never does."""
    arch = ARCHITECTURES.get(name)
    if arch is None or is_amd(name):
        return MOST_THREADS
    warps = arch.warps_per_scheduler(cubin.usage(binary).registers or 0) * SCHEDULERS
    return min(warps * arch.warp_size, MOST_THREADS)


def _driver_type(name: str) -> Any:
    """A class for each target, because Inductor makes its own instance with no arguments."""
    target = _target(name)
    shared = ARCHITECTURES[name].shared_limit if name in ARCHITECTURES else _UNLIMITED_SHARED_BYTES

    class StandInDriver(DriverBase):  # type: ignore[misc]
        launcher_cls = Launcher
        utils = SimpleNamespace(
            get_device_properties=lambda device: {"max_shared_mem": shared, "multiprocessor_count": _MULTIPROCESSORS},
            load_binary=lambda kernel, binary, *rest: _LoadedBinary(most_threads=_most_threads(name, binary)),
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
            return benchmark

    return StandInDriver
