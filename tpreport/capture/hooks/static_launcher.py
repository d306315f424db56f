"""Keeps torch.compile from its static launcher, which bypasses Triton and so every other hook."""

import weakref
from typing import Any

from tpreport.capture import inductor
from tpreport.capture.patches import Function
from tpreport.capture.recorder import Recorder

_LOSS = "the report will lack launches of kernels that torch.compile built before recording began"


def install(recorder: Recorder) -> None:
    recorder.patches.attach(
        "torch._inductor.config",
        lambda config: recorder.patches.set(config, "use_static_cuda_launcher", False),
        "the report may lack torch.compile's launches",
    )
    recorder.patches.attach(
        "torch._inductor.runtime.triton_heuristics", lambda module: _hook(recorder, module.CachingAutotuner), _LOSS
    )


def _hook(recorder: Recorder, autotuner_type: type) -> None:
    checked: weakref.WeakSet[Any] = weakref.WeakSet()

    @recorder.patches.wrap(autotuner_type, "run", _LOSS)
    def _(run: Function) -> Function:
        def wrapper(autotuner: Any, /, *args: Any, **kwargs: Any) -> Any:
            if autotuner not in checked and recorder.active:
                checked.add(autotuner)
                with recorder.journal.guard("A kernel that torch.compile had already built"):
                    _replace_launchers(recorder, autotuner)
            return run(autotuner, *args, **kwargs)

        return wrapper


def _replace_launchers(recorder: Recorder, autotuner: Any) -> None:
    """Launchers made before recording began bypass Triton. The new ones send the same cached binaries through it."""

    def forget_cached_launcher() -> None:
        vars(autotuner).update(_cached_launcher=None)

    if not any(getattr(launcher, "_is_static", False) for launcher in autotuner.launchers):
        return
    if autotuner.fn.fn is None:
        autotuner.fn = inductor.revive(autotuner.fn, [autotuner.filename])
    launchers = [autotuner._precompile_config(launcher.config).make_launcher() for launcher in autotuner.launchers]
    recorder.patches.set(autotuner, "launchers", launchers)
    recorder.patches.on_undo(forget_cached_launcher)
    forget_cached_launcher()
