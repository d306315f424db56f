"""Autotuning per key, from the recorded timings or else from the order of launches."""

import re

from msgspec import structs

from tpreport.analysis.declarations import autotune_key
from tpreport.analysis.specialisation import Traits, label
from tpreport.analysis.usage import Session, Usage
from tpreport.model import Call, Kernel, Parameter, Scalar, Tensor, Trial, Tuning
from tpreport.model.values import clip, show

_MOST_FIXED_SETTINGS = 6  # shown where no setting varies

_KEY_ARGUMENT = re.compile(r"(?:^|, )(\w+)=(\([^()]*\)|[^,]*)")
_TUPLE_ITEM = re.compile(r"'([^']*)'|(\([^()]*\)|[^,\s]+)")


def tunings(kernel: Kernel, use: Usage, traits: dict[str, Traits]) -> list[Tuning]:
    """Each with only the settings that vary among its configs. Equal outcomes of one key appear once per rank."""
    key_names = autotune_key(kernel.variants[0]) if kernel.variants else []
    if not kernel.tunings:
        found = [_inferred(kernel.name, key_names, session, traits) for session in use.sessions]
    elif len(use.sessions) == len(kernel.tunings):
        found = [_with_variants(tuning, session, traits) for tuning, session in zip(kernel.tunings, use.sessions)]
    else:
        found = [_with_variants(tuning, None, traits) for tuning in kernel.tunings]
    found = [_with_named_key(tuning, key_names) for tuning in found]
    distinct = {repr(tuning): tuning for tuning in map(_only_varying, found)}
    return list(distinct.values())


def key_arguments(tuning: Tuning) -> dict[str, str]:
    """The value of each argument in the key, as far as the log names them."""
    return dict(_KEY_ARGUMENT.findall(tuning.key))


def _with_named_key(tuning: Tuning, names: list[str]) -> Tuning:
    """tritonparse prints a key as a tuple: the values of the named arguments, then the tensors' dtypes."""
    if not names or not tuning.key.startswith("("):
        return tuning
    items = [quoted or bare for quoted, bare in _TUPLE_ITEM.findall(tuning.key[1:-1])]
    dtypes = items[len(names) :]
    if len(items) < len(names) or not all(dtype.startswith("torch.") for dtype in dtypes):
        return tuning
    parts = [f"{name}={item}" for name, item in zip(names, items)]
    parts += [dtype.removeprefix("torch.") for dtype in dtypes]
    return structs.replace(tuning, key=", ".join(parts))


def _settings(traits: Traits) -> dict[str, str]:
    """Options and constants, which a config can set."""
    return {
        name: label(trait)
        for name, trait in traits.items()
        if not isinstance(trait, Parameter) or trait.value is not None
    }


def _with_variants(tuning: Tuning, session: Session | None, traits: dict[str, Traits]) -> Tuning:
    """A log that names no variant for a config gets one only if exactly one fits."""
    if all(trial.variant for trial in tuning.trials):
        return tuning
    candidates = {digest: _settings(one) for digest, one in traits.items() if not session or digest in session.variants}
    trials = []
    for trial in tuning.trials:
        fitting = [digest for digest, settings in candidates.items() if _fits(trial, settings)]
        if not trial.variant and len(fitting) == 1:
            trial = structs.replace(trial, variant=fitting[0])
        trials.append(trial)
    return structs.replace(tuning, trials=tuple(trials))


def _fits(trial: Trial, settings: dict[str, str]) -> bool:
    return all(settings.get(name, text).strip("'") == text for name, text in trial.config.items())


def _inferred(name: str, key_names: list[str], session: Session, traits: dict[str, Traits]) -> Tuning:
    trials = tuple(Trial(_settings(traits.get(digest or "", Traits())), digest) for digest in session.variants)
    settings = {setting for trial in trials for setting in trial.config}
    winner = list(session.variants).index(session.winner) if session.winner else None
    key = _declared_key(session.trial, key_names) or _inferred_key(session.trial, settings)
    return Tuning(name, key, trials, winner, session.rank)


def _declared_key(call: Call, names: list[str]) -> str | None:
    """As Triton forms it: the named arguments, then the tensors' dtypes."""
    arguments = call.arguments
    if not names or not all(name in arguments for name in names):
        return None
    parts = [f"{name}={show(arguments[name])}" for name in names]
    parts += [value.dtype for value in call.values if isinstance(value, Tensor)]
    return clip(", ".join(parts))


def _inferred_key(call: Call, settings: set[str]) -> str:
    """The scalars that no config sets or, failing those, the tensors."""
    numbers, tensors = [], []
    for name, value in call.arguments.items():
        if isinstance(value, Scalar) and name not in settings:
            numbers.append(f"{name}={show(value)}")
        elif isinstance(value, Tensor):
            tensors.append(f"{name}: {show(value)}")
    return clip(", ".join(numbers or tensors)) or "unknown"


def _only_varying(tuning: Tuning) -> Tuning:
    names = list(dict.fromkeys(name for trial in tuning.trials for name in trial.config))
    varying = [name for name in names if len({trial.config.get(name) for trial in tuning.trials}) > 1]
    shown = varying or names[:_MOST_FIXED_SETTINGS]
    trials = []
    for trial in tuning.trials:
        config = {name: trial.config.get(name, "") for name in shown}
        trials.append(structs.replace(trial, config=config))
    return structs.replace(tuning, trials=tuple(trials))


def tuned_names(tunings: list[Tuning]) -> set[str]:
    """The constants and options that any config sets."""
    return {name for tuning in tunings for trial in tuning.trials for name in trial.config}
