"""Every place where the recorder enters Triton and Inductor.

Triton's public hooks are not enough: none reports failures, grids or arguments, and setting the JIT hooks crashes some
programs. So a few methods are wrapped, and the public hooks stay free for Proton and the user.
"""

import sys
import weakref
from typing import TYPE_CHECKING, Any

from tpreport.capture import inductor
from tpreport.capture.patches import Function

if TYPE_CHECKING:
    from tpreport.capture.recorder import Recorder


def install(recorder: "Recorder") -> None:
    from triton.compiler import compiler
    from triton.runtime.autotuner import Autotuner

    patches = recorder.patches
    _hook_front_end(recorder, compiler.ASTSource)
    _hook_front_end(recorder, compiler.IRSource)
    patches.on_import(
        "triton.experimental.gluon._runtime", lambda gluon: _hook_front_end(recorder, gluon.GluonASTSource)
    )
    _hook_kernels(recorder, compiler.CompiledKernel)
    _hook_autotuner(recorder, Autotuner)
    patches.on_import(
        "torch._inductor.runtime.triton_heuristics", lambda module: _hook_inductor(recorder, module.CachingAutotuner)
    )
    patches.on_import(
        "torch._inductor.autotune_process", lambda module: _hook_templates(recorder, module.BenchmarkRequest)
    )
    if recorder.settings.launches:
        _hook_launches(recorder, compiler.CompiledKernel)
        patches.on_import(
            "torch._inductor.config", lambda config: patches.set(config, "use_static_cuda_launcher", False)
        )
        patches.on_import(
            "torch._inductor.runtime.triton_heuristics", lambda module: _hook_static(recorder, module.CachingAutotuner)
        )


def _compile_locals() -> dict[str, Any] | None:
    """The variables of the `triton.compile` that called. torch also calls `make_ir` without it."""
    for depth in range(2, 6):
        frame = sys._getframe(depth)
        if frame.f_code.co_name == "compile" and "metadata_group" in frame.f_locals:
            return dict(frame.f_locals)
        if not frame.f_back:
            break
    return None


def _hook_front_end(recorder: "Recorder", source_type: Any) -> None:
    @recorder.patches.wrap(source_type, "make_ir")
    def _(make_ir: Function) -> Function:
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            attempt = None
            with recorder.journal.guard("A compilation"):
                if recorder.active and (local := _compile_locals()):
                    attempt = recorder.compilations.begin(local)
            return attempt.step("frontend", make_ir, *args, **kwargs) if attempt else make_ir(*args, **kwargs)

        return wrapper


def _hook_kernels(recorder: "Recorder", kernel_type: Any) -> None:
    @recorder.patches.wrap(kernel_type, "__init__")
    def _(init: Function) -> Function:
        def wrapper(kernel: Any, *args: Any, **kwargs: Any) -> None:
            init(kernel, *args, **kwargs)
            if recorder.active:
                with recorder.journal.guard("A compilation"):
                    recorder.compilations.finished(kernel, witnessed=True)

        return wrapper

    @recorder.patches.wrap(kernel_type, "_init_handles")
    def _(load: Function) -> Function:
        def wrapper(kernel: Any) -> None:
            try:
                load(kernel)
            except Exception as error:
                if recorder.active:
                    with recorder.journal.guard("A failed load"):
                        recorder.compilations.failed_to_load(kernel, error)
                raise

        return wrapper


def _hook_launches(recorder: "Recorder", kernel_type: Any) -> None:
    from triton import knobs

    if knobs.runtime.launch_enter_hook is None:  # Triton 3.4, where Inductor calls `launch_metadata` only for a hook
        recorder.patches.set(knobs.runtime, "launch_enter_hook", lambda metadata: None)

    @recorder.patches.wrap(kernel_type, "launch_metadata")
    def _(launch_metadata: Function) -> Function:
        def wrapper(kernel: Any, grid: Any, stream: Any, *args: Any) -> Any:
            result = launch_metadata(kernel, grid, stream, *args)
            if recorder.active:
                if kernel.module is None:  # a kernel that cannot load is about to raise, not to launch
                    kernel._init_handles()
                try:
                    recorder.launches.record(kernel, grid, stream, args)
                except Exception as error:
                    recorder.journal.trouble("A launch", error)
            return result

        return wrapper

    if recorder.settings.timing and not recorder.settings.target:
        on_import = recorder.patches.on_import
        on_import("triton.backends.nvidia.driver", lambda driver: _hook_timing(recorder, driver.CudaLauncher))
        on_import("triton.backends.amd.driver", lambda driver: _hook_timing(recorder, driver.HIPLauncher))


def _hook_timing(recorder: "Recorder", launcher_type: Any) -> None:
    @recorder.patches.wrap(launcher_type, "__call__")
    def _(call: Function) -> Function:
        def wrapper(*args: Any) -> Any:
            thread = recorder.journal.thread
            timed, thread.timed = thread.timed, None
            return recorder.launches.data.timing.around(*timed, lambda: call(*args)) if timed else call(*args)

        return wrapper


def _hook_autotuner(recorder: "Recorder", autotuner_type: Any) -> None:
    @recorder.patches.wrap(autotuner_type, "_bench")
    def _(bench: Function) -> Function:
        def wrapper(autotuner: Any, /, *args: Any, **kwargs: Any) -> Any:
            return recorder.autotuning.trial(autotuner, kwargs.get("config"), lambda: bench(autotuner, *args, **kwargs))

        return wrapper

    @recorder.patches.wrap(autotuner_type, "run")
    def _(run: Function) -> Function:
        def wrapper(autotuner: Any, /, *args: Any, **kwargs: Any) -> Any:
            keys, timings = len(autotuner.cache), getattr(autotuner, "configs_timings", None)
            try:
                return run(autotuner, *args, **kwargs)
            finally:
                if len(autotuner.cache) > keys and recorder.active:
                    with recorder.journal.guard("An autotuning"):
                        recorder.autotuning.triton_tuned(autotuner, timings)

        return wrapper


def _hook_inductor(recorder: "Recorder", autotuner_type: Any) -> None:
    @recorder.patches.wrap(autotuner_type, "bench")
    def _(bench: Function) -> Function:
        def wrapper(autotuner: Any, launcher: Any, /, *args: Any, **kwargs: Any) -> Any:
            return recorder.autotuning.trial(
                autotuner, launcher.config, lambda: bench(autotuner, launcher, *args, **kwargs)
            )

        return wrapper

    def after_tuning(tune: Function) -> Function:
        def wrapper(autotuner: Any, /, *args: Any, **kwargs: Any) -> Any:
            best = tune(autotuner, *args, **kwargs)
            if recorder.active:
                with recorder.journal.guard("An autotuning"):
                    recorder.autotuning.inductor_tuned(autotuner, (best or autotuner.launchers[0]).config)
            return best

        return wrapper

    recorder.patches.wrap(autotuner_type, "autotune_to_one_config")(after_tuning)
    recorder.patches.wrap(autotuner_type, "coordinate_descent_tuning")(after_tuning)


def _hook_templates(recorder: "Recorder", request_type: Any) -> None:
    """max-autotune times whole candidate kernels against each other."""

    @recorder.patches.wrap(request_type, "benchmark")
    def _(benchmark: Function) -> Function:
        return lambda *args, **kwargs: recorder.autotuning.trial(None, None, lambda: benchmark(*args, **kwargs))


def _hook_static(recorder: "Recorder", autotuner_type: Any) -> None:
    checked: weakref.WeakSet[Any] = weakref.WeakSet()

    @recorder.patches.wrap(autotuner_type, "run")
    def _(run: Function) -> Function:
        def wrapper(autotuner: Any, /, *args: Any, **kwargs: Any) -> Any:
            if autotuner not in checked and recorder.active:
                checked.add(autotuner)
                with recorder.journal.guard("A kernel that torch.compile had already built"):
                    if launchers := inductor.replace_static_launchers(autotuner):
                        recorder.patches.set(autotuner, "launchers", launchers)
                        recorder.patches.on_undo(lambda: vars(autotuner).update(_cached_launcher=None))
                        vars(autotuner).update(_cached_launcher=None)
            return run(autotuner, *args, **kwargs)

        return wrapper
