"""Hooks Triton's autotuner."""

from typing import Any

from tpreport.capture.patches import Function
from tpreport.capture.recorder import Recorder

_LOSS = "the report will lack autotuning results"
_TRIALS_LOSS = "the report will count autotune trials as ordinary launches"


def install(recorder: Recorder) -> None:
    recorder.patches.attach("triton.runtime.autotuner", lambda module: _hook(recorder, module.Autotuner), _LOSS)


def _hook(recorder: Recorder, autotuner_type: type) -> None:
    @recorder.patches.wrap(autotuner_type, "_bench", _TRIALS_LOSS)
    def _(bench: Function) -> Function:
        def wrapper(autotuner: Any, /, *args: Any, **kwargs: Any) -> Any:
            return recorder.autotuning.trial(autotuner, kwargs.get("config"), lambda: bench(autotuner, *args, **kwargs))

        return wrapper

    @recorder.patches.wrap(autotuner_type, "run", _LOSS)
    def _(run: Function) -> Function:
        def wrapper(autotuner: Any, /, *args: Any, **kwargs: Any) -> Any:
            keys_before = len(autotuner.cache)
            timings_before = getattr(autotuner, "configs_timings", None)
            try:
                return run(autotuner, *args, **kwargs)
            finally:
                if len(autotuner.cache) > keys_before and recorder.active:
                    with recorder.journal.guard("An autotuning"):
                        recorder.autotuning.triton_tuned(autotuner, timings_before)

        return wrapper
