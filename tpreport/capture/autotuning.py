"""Labels autotune trials, and records each key's timings and winner."""

import math
from collections.abc import Callable
from typing import Any

from tpreport.capture.journal import Journal

Result = tuple[Any, str | None, Any]  # config, variant, timing


class Autotuning:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.results: dict[int, list[Result]] = {}  # by the autotuner's id, until its tuning ends

    def trial(self, autotuner: Any, config: Any, bench: Callable[[], Any]) -> Any:
        thread = self.journal.thread
        before, thread.trial, thread.variant = thread.trial, True, None
        try:
            timing = bench()
        finally:
            thread.trial = before
        if autotuner is not None:
            self.results.setdefault(id(autotuner), []).append((config, thread.variant, timing))
        return timing

    def triton_tuned(self, autotuner: Any, earlier_timings: Any) -> None:
        results = self.results.pop(id(autotuner), None)
        timings = getattr(autotuner, "configs_timings", None)
        if results or timings is not earlier_timings:  # without trials, the timings came from Triton's disk cache
            key, winner = next(reversed(autotuner.cache.items()))
            names = [name for name in autotuner.keys if name in autotuner.arg_names]
            parts = [f"{name}={value}" for name, value in zip(names, key)] + [
                str(dtype).removeprefix("torch.") for dtype in key[len(names) :]
            ]
            remembered: list[Result] = [(config, None, timing) for config, timing in (timings or {}).items()]
            self._record(
                autotuner.base_fn.__name__, ", ".join(parts), results or remembered, winner, cached=not results
            )

    def inductor_tuned(self, autotuner: Any, winner: Any) -> None:
        if results := self.results.pop(id(autotuner), None):
            self._record(autotuner.fn.__name__, f"size hints {autotuner.size_hints}", results, winner, cached=False)

    def _record(self, name: str, key: str, results: list[Result], winner: Any, cached: bool) -> None:
        if not self.journal.wants(name):
            return
        dry = self.journal.settings.target is not None
        trials = []
        for config, variant, timing in results:
            ms = float(timing[0] if isinstance(timing, list | tuple) else timing)
            settings = {setting: str(value) for setting, value in config.all_kwargs().items()}
            failed = not math.isfinite(ms)
            trials.append(
                {"config": settings, "variant": variant, "ms": None if dry or failed else ms, "failed": failed}
            )
        won = next(
            (at for at, (config, _, _) in enumerate(results) if config.all_kwargs() == winner.all_kwargs()), None
        )
        won = None if dry or won is None or trials[won]["failed"] else won
        self.journal.record("tuning", name=name, key=key, trials=trials, winner=won, cached=cached)
