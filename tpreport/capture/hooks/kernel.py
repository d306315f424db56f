"""Hooks the making and the loading of a compiled kernel."""

from typing import Any

from tpreport.capture.patches import Function
from tpreport.capture.recorder import Recorder

_LOSS = "the report will lack cache hits, and kernels that were never launched"


def install(recorder: Recorder) -> None:
    recorder.patches.attach("triton.compiler.compiler", lambda module: _hook(recorder, module.CompiledKernel), _LOSS)


def _hook(recorder: Recorder, kernel_type: type) -> None:
    @recorder.patches.wrap(kernel_type, "__init__", _LOSS)
    def _(init: Function) -> Function:
        def wrapper(kernel: Any, *args: Any, **kwargs: Any) -> None:
            init(kernel, *args, **kwargs)
            if recorder.active:
                with recorder.journal.guard("A compilation"):
                    recorder.compilations.finished(kernel, witnessed=True)

        return wrapper

    @recorder.patches.wrap(kernel_type, "_init_handles", "the report will lack failures to load a kernel")
    def _(load: Function) -> Function:
        def wrapper(kernel: Any) -> None:
            try:
                load(kernel)
            except Exception as error:
                if recorder.active:
                    with recorder.journal.guard("A failed load"):
                        recorder.compilations.failed_to_load(kernel, error)
                        if kernel.module is not None:  # it has too many threads: later launches only seem to load it
                            recorder.launches.ignored.add(kernel.hash)
                raise

        return wrapper
