"""Hooks `launch_metadata`, which every launch from Python calls with its grid and arguments."""

from typing import Any

from tpreport.capture.patches import Function
from tpreport.capture.recorder import Recorder

_LOSS = "the report will lack launches"


def install(recorder: Recorder) -> None:
    recorder.patches.attach("triton.compiler.compiler", lambda module: _hook(recorder, module.CompiledKernel), _LOSS)


def _hook(recorder: Recorder, kernel_type: type) -> None:
    can_load = hasattr(kernel_type, "_init_handles")  # if not, the kernel's hook has said so

    @recorder.patches.wrap(kernel_type, "launch_metadata", _LOSS)
    def _(launch_metadata: Function) -> Function:
        def wrapper(kernel: Any, grid: Any, stream: Any, *args: Any) -> Any:
            result = launch_metadata(kernel, grid, stream, *args)
            if recorder.active and id(kernel) not in recorder.tapped_kernels:
                if can_load and kernel.module is None:  # a kernel that cannot load is about to raise, not to launch
                    kernel._init_handles()
                try:
                    recorder.launches.record(kernel, grid, stream, args)
                    if kernel.hash in recorder.compilations.need_scratch:
                        recorder.compilations.check_allocator(kernel)
                except Exception as error:
                    recorder.journal.trouble("A launch", error)
            return result

        return wrapper
