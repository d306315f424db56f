"""Hooks the places where torch.compile times kernels against each other."""

from typing import Any

from tpreport.capture.patches import Function
from tpreport.capture.recorder import Recorder

_LOSS = "the report will lack torch.compile's autotuning results"
_TRIALS_LOSS = "the report will count torch.compile's autotune trials as ordinary launches"


def install(recorder: Recorder) -> None:
    recorder.patches.attach(
        "torch._inductor.runtime.triton_heuristics",
        lambda module: _hook_configs(recorder, module.CachingAutotuner),
        _LOSS,
    )
    recorder.patches.attach(
        "torch._inductor.autotune_process",
        lambda module: _hook_templates(recorder, module.BenchmarkRequest),
        _TRIALS_LOSS,
    )


def _hook_configs(recorder: Recorder, autotuner_type: type) -> None:
    @recorder.patches.wrap(autotuner_type, "bench", _TRIALS_LOSS)
    def _(bench: Function) -> Function:
        def wrapper(autotuner: Any, launcher: Any, /, *args: Any, **kwargs: Any) -> Any:
            return recorder.autotuning.trial(
                autotuner, launcher.config, lambda: bench(autotuner, launcher, *args, **kwargs)
            )

        return wrapper

    def record_winner(tune: Function) -> Function:
        def wrapper(autotuner: Any, /, *args: Any, **kwargs: Any) -> Any:
            best = tune(autotuner, *args, **kwargs)
            if recorder.active:
                with recorder.journal.guard("An autotuning"):
                    winner = best or autotuner.launchers[0]
                    recorder.autotuning.inductor_tuned(autotuner, winner.config)
            return best

        return wrapper

    recorder.patches.wrap(autotuner_type, "autotune_to_one_config", _LOSS)(record_winner)
    recorder.patches.wrap(autotuner_type, "coordinate_descent_tuning", _LOSS)(record_winner)


def _hook_templates(recorder: Recorder, request_type: type) -> None:
    """max-autotune times whole candidate kernels against each other."""

    @recorder.patches.wrap(request_type, "benchmark", _TRIALS_LOSS)
    def _(benchmark: Function) -> Function:
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            return recorder.autotuning.trial(None, None, lambda: benchmark(*args, **kwargs))

        return wrapper
