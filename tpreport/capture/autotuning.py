"""Labels autotune trials, and records each key's timings and winner."""

import enum
import math
import numbers
from collections.abc import Callable
from typing import Any, NamedTuple

from tpreport.capture.journal import Journal
from tpreport.log_format import Trial, TuningRecord


class Result(NamedTuple):
    config: Any
    variant: str | None
    timing: Any  # milliseconds, or a list of quantiles that starts with the median


class Autotuning:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.results: dict[int, list[Result]] = {}  # by the autotuner's id, until its tuning ends

    def trial(self, autotuner: Any, config: Any, bench: Callable[[], Any]) -> Any:
        thread = self.journal.thread
        before = thread.trial
        thread.trial, thread.variant = True, None
        try:
            timing = bench()
        finally:
            thread.trial = before
        if autotuner is not None:
            self.results.setdefault(id(autotuner), []).append(Result(config, thread.variant, timing))
        return timing

    def triton_tuned(self, autotuner: Any, earlier_timings: Any) -> None:
        results = self.results.pop(id(autotuner), None)
        timings = getattr(autotuner, "configs_timings", None)
        if not results and timings is earlier_timings:  # there was only one config
            return
        cached = not results
        if not results:  # the timings came from Triton's disk cache
            results = [Result(config, None, timing) for config, timing in (timings or {}).items()]
        key, winner = next(reversed(autotuner.cache.items()))
        self._record(autotuner.base_fn.__name__, _key_text(autotuner, key), results, winner, cached)

    def inductor_tuned(self, autotuner: Any, winner: Any) -> None:
        if results := self.results.pop(id(autotuner), None):
            self._record(autotuner.fn.__name__, f"size hints {autotuner.size_hints}", results, winner, cached=False)

    def _record(self, name: str, key: str, results: list[Result], winner: Any, cached: bool) -> None:
        if not self.journal.wants(name):
            return
        dry = self.journal.settings.target is not None
        trials = [_trial(result, dry) for result in results]
        won = None if dry else _winner_index(results, trials, winner)
        self.journal.record(TuningRecord(type="tuning", name=name, key=key, trials=trials, winner=won, cached=cached))


def _key_text(autotuner: Any, key: tuple[Any, ...]) -> str:
    """Triton's key holds the values of the named arguments, then the tensors' dtypes."""
    names = [name for name in autotuner.keys if name in autotuner.arg_names]
    values = [f"{name}={_text(value)}" for name, value in zip(names, key)]
    dtypes = [str(dtype).removeprefix("torch.") for dtype in key[len(names) :]]
    return ", ".join(values + dtypes)


def _text(value: Any) -> str:
    """An object of the program's may print fields that the kernel never reads, so only its type is named."""
    if type(value) is tuple:
        return f"({', '.join(map(_text, value))}{',' if len(value) == 1 else ''})"
    is_plain = value is None or isinstance(value, numbers.Number | str | enum.Enum)
    if is_plain or type(value).__module__.partition(".")[0] in ("torch", "triton"):
        return str(value)
    return f"a {type(value).__name__}"


def _trial(result: Result, dry: bool) -> Trial:
    ms = float(result.timing[0] if isinstance(result.timing, list | tuple) else result.timing)
    failed = not math.isfinite(ms)
    config = {setting: _text(value) for setting, value in result.config.all_kwargs().items()}
    return Trial(config=config, variant=result.variant, ms=None if dry or failed else ms, failed=failed)


def _winner_index(results: list[Result], trials: list[Trial], winner: Any) -> int | None:
    for index, result in enumerate(results):
        if result.config.all_kwargs() == winner.all_kwargs():
            return None if trials[index]["failed"] else index
    return None
