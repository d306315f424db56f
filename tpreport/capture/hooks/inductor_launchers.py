"""Hooks the launchers that torch.compile generates, without changing which ones it uses.

Each is a small function that works out the grid and calls a global `runner`: Triton's launcher, or Inductor's static
one, which bypasses Triton and so every other hook. That global is what is wrapped.
"""

import sys
import weakref
from typing import Any

from tpreport.capture.patches import Function
from tpreport.capture.recorder import Recorder
from tpreport.capture.static_kernel import StaticKernel
from tpreport.log_format import GRID_NUMBERS

_LOSS = "the report will lack torch.compile's launches"
_GENERATED_MODULES = "torch._inductor.runtime.compile_tasks."
# A runner takes the grid and the stream first. Triton's then takes five handles and hooks.
_STREAM = GRID_NUMBERS
_FIRST_STATIC_ARGUMENT = _STREAM + 1
_FIRST_TRITON_ARGUMENT = _STREAM + 6


def install(recorder: Recorder) -> None:
    recorder.patches.attach(
        "torch._inductor.runtime.triton_heuristics", lambda module: _hook(recorder, module.CachingAutotuner), _LOSS
    )


def _hook(recorder: Recorder, autotuner_type: type) -> None:
    taps = _Taps(recorder)
    recorder.patches.on_undo(taps.remove)

    @recorder.patches.wrap(autotuner_type, "_make_launchers", _LOSS)
    def _(make_launchers: Function) -> Function:
        def wrapper(autotuner: Any, /, *args: Any, **kwargs: Any) -> Any:
            result = make_launchers(autotuner, *args, **kwargs)
            taps.add(autotuner, *autotuner.launchers)
            return result

        return wrapper

    @recorder.patches.wrap(autotuner_type, "bench", _LOSS)
    def _(bench: Function) -> Function:
        """Tuning makes further launchers, and times each before it may choose it."""

        def wrapper(autotuner: Any, launcher: Any, /, *args: Any, **kwargs: Any) -> Any:
            taps.add(autotuner, launcher)
            return bench(autotuner, launcher, *args, **kwargs)

        return wrapper

    def tap_the_result(build: Function) -> Function:
        def wrapper(autotuner: Any, /, *args: Any, **kwargs: Any) -> Any:
            launcher = build(autotuner, *args, **kwargs)
            taps.add(autotuner, launcher)
            return launcher

        return wrapper

    if hasattr(autotuner_type, "_build_fast_launcher"):  # newer versions of torch swap the runner after a first call
        recorder.patches.wrap(autotuner_type, "_build_fast_launcher", _LOSS)(tap_the_result)

    for autotuner in _built_so_far(autotuner_type):
        taps.add(autotuner, *autotuner.launchers, getattr(autotuner, "_cached_launcher", None))


def _built_so_far(autotuner_type: type) -> list[Any]:
    modules = [module for name, module in list(sys.modules.items()) if name.startswith(_GENERATED_MODULES)]
    if code_cache := getattr(sys.modules.get("torch._inductor.codecache"), "PyCodeCache", None):
        modules += code_cache.modules
    return [value for module in modules for value in vars(module).values() if issubclass(type(value), autotuner_type)]


class _Taps:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._launchers: weakref.WeakSet[Any] = weakref.WeakSet()

    def add(self, autotuner: Any, *launchers: Any) -> None:
        with self._recorder.journal.guard("A launcher of torch.compile"):
            for launcher in launchers:
                if launcher is not None and launcher not in self._launchers:
                    self._add(autotuner, launcher)

    def _add(self, autotuner: Any, launcher: Any) -> None:
        recorder = self._recorder
        if not recorder.journal.wants(autotuner.fn.__name__):
            return
        scope = launcher.__globals__
        runner = scope["runner"]
        if getattr(launcher, "_is_static", False):
            static = getattr(launcher, "_static_kernel_owner", None) or runner.__self__
            kernel = StaticKernel(static, autotuner.fn, _compile_meta(autotuner, launcher, static))
            tap: Any = _tap(recorder, runner, kernel)
            tap.__self__ = static  # Inductor finds the kernel through its runner
        else:
            kernel = scope["bin"]
            tap = _tap(recorder, runner, kernel)
            recorder.tapped_kernels.add(id(kernel))
            weakref.finalize(kernel, recorder.tapped_kernels.discard, id(kernel))
        tap.__wrapped__ = runner
        tap.owner = self
        scope["runner"] = tap
        self._launchers.add(launcher)

    def remove(self) -> None:
        for launcher in list(self._launchers):
            tap = launcher.__globals__["runner"]
            if getattr(tap, "owner", None) is self:  # what was put on top of it since must stay
                launcher.__globals__["runner"] = tap.__wrapped__


def _compile_meta(autotuner: Any, launcher: Any, static: Any) -> Any:
    for result in autotuner.compile_results:
        if result.kernel is static:
            return result.compile_meta
    return autotuner._create_compile_meta(launcher.config)  # tuning does not keep its results


def _arguments(kernel: Any, runner_args: tuple[Any, ...]) -> tuple[Any, ...]:
    if isinstance(kernel, StaticKernel):
        return kernel.with_constants(runner_args[_FIRST_STATIC_ARGUMENT:])
    return runner_args[_FIRST_TRITON_ARGUMENT:]


def _tap(recorder: Recorder, runner: Function, kernel: Any) -> Function:
    def inductor_launch(*args: Any) -> Any:
        call = recorder.journal.thread.graph_call
        if call is not None and call.left:  # the line of the graph's call stands for this launch too
            call.left -= 1
            return runner(*args)
        if not recorder.active:
            return runner(*args)
        launch = None
        try:
            if recorder.faults.launches_block:
                recorder.faults.before_blocking_launch(kernel.hash)
            launch = recorder.launches.record(kernel, args[:GRID_NUMBERS], args[_STREAM], _arguments(kernel, args))
        except Exception as error:
            recorder.journal.trouble("A launch", error)
        if call is not None:
            call.saw(launch)
        return recorder.observers.around(runner, args)

    return inductor_launch
