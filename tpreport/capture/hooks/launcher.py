"""Hooks the call that hands a kernel to the driver, for the observers that bracket it."""

from typing import Any

from tpreport.capture.patches import Function
from tpreport.capture.recorder import Recorder

# Each launcher class, by its module.
_REAL = {"triton.backends.nvidia.driver": "CudaLauncher", "triton.backends.amd.driver": "HIPLauncher"}
_STAND_IN = {"tpreport.capture.standin.driver": "Launcher"}


def install(recorder: Recorder) -> None:
    subjects = [observer.subject for observer in recorder.observers.bracketing]
    if not subjects:
        return
    launchers = _STAND_IN if recorder.settings.target else _REAL
    for module, name in launchers.items():
        _hook(recorder, module, name, f"the report will lack {' and '.join(subjects)}")


def _hook(recorder: Recorder, module: str, name: str, loss: str) -> None:
    def bracket(call: Function) -> Function:
        def wrapper(*args: Any) -> Any:
            return recorder.observers.around(call, args)

        return wrapper

    def hook(driver: Any) -> None:
        recorder.patches.wrap(getattr(driver, name), "__call__", loss)(bracket)

    recorder.patches.attach(module, hook, loss)
