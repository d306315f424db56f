"""Makes torch.compile write Triton for CPU tensors, and compile it for the stand-in's target."""

from typing import Any

from triton.backends import Backend, backends
from triton.compiler.compiler import make_backend

from tpreport.capture.patches import Function, Patches
from tpreport.capture.standin.driver import benchmark

_LOSS = "the report may lack torch.compile's kernels"


def install(driver_type: Any, patches: Patches) -> None:
    target = driver_type().get_current_target()

    class Compiler:
        @staticmethod
        def supports_target(other: Any) -> bool:
            return bool(other.backend == "cpu")

        def __new__(cls, other: Any) -> Any:
            return make_backend(target)

    backends["cpu"] = Backend(Compiler, driver_type)  # Inductor looks for a backend of this name
    patches.on_undo(lambda: backends.pop("cpu"))
    patches.attach("torch._inductor.config", lambda config: _configure(config, patches), _LOSS)
    patches.attach(
        "torch._inductor.runtime.triton_heuristics", lambda heuristics: _retarget(heuristics, target, patches), _LOSS
    )


def _configure(config: Any, patches: Patches) -> None:
    patches.set(config, "cpu_backend", "triton")
    patches.set(config, "autotune_local_cache", False)
    patches.set(config, "fx_graph_cache", False)  # its key does not know the target


def _retarget(heuristics: Any, target: Any, patches: Patches) -> None:
    patches.set(heuristics, "GPUTarget", lambda *args: target)

    @patches.wrap(heuristics.CachingAutotuner, "bench", _LOSS)
    def _(bench: Function) -> Function:
        def wrapper(autotuner: Any, launcher: Any, /, *args: Any, with_profiler: bool = False, **kwargs: Any) -> Any:
            return benchmark(lambda: launcher(*args, **kwargs, stream=0))

        return wrapper
