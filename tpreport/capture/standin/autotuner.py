"""Keeps the stand-in's made-up timings out of the caches that a run on a real GPU reads."""

from typing import Any

from triton.runtime.autotuner import Autotuner

from tpreport.capture.patches import Function, Patches

_LOSS = "a later run on a GPU may use configs that won by made-up timings"


def install(patches: Patches) -> None:
    own_caches: dict[int, dict[Any, Any]] = {}  # by the autotuner's id

    @patches.wrap(Autotuner, "check_disk_cache", _LOSS)
    def _(check_disk_cache: Function) -> Function:
        def wrapper(autotuner: Any, key: Any, configs: Any, bench: Function) -> bool:
            bench()
            return False  # not found on the disk

        return wrapper

    @patches.wrap(Autotuner, "run", _LOSS)
    def _(run: Function) -> Function:
        def wrapper(autotuner: Any, /, *args: Any, **kwargs: Any) -> Any:
            if autotuner.cache is not own_caches.get(id(autotuner)):
                patches.set(autotuner, "cache", own_caches.setdefault(id(autotuner), {}))
                patches.on_undo(lambda: vars(autotuner).pop("do_bench", None))
            return run(autotuner, *args, **kwargs)

        return wrapper
