"""An autotuner that tunes again and again, because its key holds something like a sequence length."""

from collections import defaultdict
from collections.abc import Iterator

from tpreport.analysis.autotune import key_arguments
from tpreport.analysis.declarations import autotune_key, is_generated
from tpreport.analysis.facts import KernelFacts
from tpreport.analysis.findings.rule import Finding, Rule, first_few
from tpreport.analysis.specialisation import next_power_of_two
from tpreport.model import Kernel, Tuning
from tpreport.wording import duration

_MANY_VALUES = 12  # of one argument; a model's layers have fewer sizes than this
_MOST_VALUES = 4
_LONGEST_SIZE = 20  # digits

type _Key = dict[str, str]  # each argument's value


def check(kernel: KernelFacts) -> Iterator[Finding]:
    variants = kernel.kernel.variants
    if not kernel.tunings or not variants or is_generated(variants[0]):
        return
    if not kernel.kernel.tunings and not autotune_key(variants[0]):  # the log does not say what the key holds
        return
    tunings = _of_busiest_rank(kernel.tunings)
    keys = [key_arguments(tuning) for tuning in tunings]
    values = _restless_arguments(keys)
    if not values or not _cause_most_tunings(set(values), keys):
        return
    names = " and ".join(f"`{name}`" for name in values)
    examples = first_few(max(values.values(), key=len), _MOST_VALUES, ", ")
    message = f"The autotuner ran {len(tunings):,} times, because its key holds {names} ({examples})"
    was_timed = any(tuning.winner is not None for tuning in tunings)
    if was_timed and (trial_ms := _trial_ms(kernel.kernel, tunings[0].rank)):
        message += f", and its trials took {duration(trial_ms)}"
    advice = f"Take {names} out of `key`."
    if all(_is_size(text) for texts in values.values() for text in texts):
        advice += " If the best config depends on it, key on an extra argument that holds its `triton.next_power_of_2`."
    yield Finding(RULE.name, "warning", f"{message}.", advice)


def _of_busiest_rank(tunings: list[Tuning]) -> list[Tuning]:
    """One for each key: every process has to tune for itself. One that came from a cache cost nothing."""
    by_rank: dict[int | None, dict[str, Tuning]] = defaultdict(dict)
    for tuning in tunings:
        if not tuning.cached:
            by_rank[tuning.rank][tuning.key] = tuning
    return max((list(by_key.values()) for by_key in by_rank.values()), key=len, default=[])


def _restless_arguments(keys: list[_Key]) -> dict[str, list[str]]:
    """Those that took many values, with the values. Powers of two are as few as sizes can be made."""
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for key in keys:
        for name, text in key.items():
            values[name][text] = None
    return {
        name: list(texts)
        for name, texts in values.items()
        if len(texts) >= _MANY_VALUES and not all(map(_is_power_of_two, texts))
    }


def _cause_most_tunings(names: set[str], keys: list[_Key]) -> bool:
    without = {tuple(text for name, text in key.items() if name not in names) for key in keys}
    return 2 * len(without) <= len(keys)


def _is_size(text: str) -> bool:
    return text.isdecimal() and len(text) <= _LONGEST_SIZE


def _is_power_of_two(text: str) -> bool:
    return _is_size(text) and int(text) == next_power_of_two(int(text))


def _trial_ms(kernel: Kernel, rank: int | None) -> float:
    """From the first trial of each tuning to the launch that followed it."""
    seconds = 0.0
    started: dict[str, float] = {}  # by process
    for launch in kernel.launches.runs():
        if launch.rank != rank or launch.time is None:
            continue
        if launch.call.trial:
            started.setdefault(launch.process, launch.time)
        elif launch.process in started:
            seconds += max(launch.time - started.pop(launch.process), 0)
    return seconds * 1000


RULE = Rule("retuning", check_kernel=check)
