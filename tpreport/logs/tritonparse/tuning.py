"""Decodes tritonparse's record of one autotuning."""

import math
import re

from msgspec import Struct, json

from tpreport.logs.tritonparse.values import number
from tpreport.model import Trial, Tuning

_SETTING = re.compile(r"(\w+): (.*?)(?=, \w+: |$)")
_Time = float | str | None


class _Autotune(Struct):
    kernel_name: str
    best_config: str | None = None
    configs_timings: dict[str, list[_Time] | _Time] | None = None  # a list holds the median, then other quantiles
    autotune_key: str | None = None
    cache_hit: bool = False


def decode_tuning(record: bytes) -> Tuning:
    event = json.decode(record, type=_Autotune)
    timings = event.configs_timings or {}
    trials = [_trial(config, timing) for config, timing in timings.items()]
    winner = list(timings).index(event.best_config) if event.best_config in timings else None
    if len(trials) > 1 and len({trial.ms for trial in trials}) == 1:  # placeholders from a run without a GPU
        trials = [Trial(trial.config, failed=trial.failed) for trial in trials]
        winner = None
    return Tuning(event.kernel_name, event.autotune_key or "unknown", tuple(trials), winner, cached=event.cache_hit)


def _trial(config: str, timing: list[_Time] | _Time) -> Trial:
    settings = {name: text for name, text in _SETTING.findall(config) if text != "None"}
    median = next(iter(timing), None) if isinstance(timing, list) else timing
    ms = math.inf if median is None else number(median)
    if 0 <= ms < math.inf:
        return Trial(settings, ms=ms)
    return Trial(settings, failed=True)
