"""Autotuning per key, from the recorded timings or else from the order of launches."""

from msgspec import structs

from tpreport.analysis.specialisation import Traits, label
from tpreport.analysis.usage import Session, Usage
from tpreport.model import Kernel, Parameter, Scalar, Tensor, Trial, Tuning
from tpreport.model.values import clip, show


def tunings(kernel: Kernel, use: Usage, traits: dict[str, Traits]) -> list[Tuning]:
    """Each with only the settings that vary among its configs. Equal outcomes of one key appear once per rank."""
    if kernel.tunings:
        sessions = use.sessions if len(use.sessions) == len(kernel.tunings) else [None] * len(kernel.tunings)
        found = [_with_variants(tuning, session, traits) for tuning, session in zip(kernel.tunings, sessions)]
    else:
        found = [_inferred(kernel.name, session, traits) for session in use.sessions]
    return list({repr(tuning): tuning for tuning in map(_only_varying, found)}.values())


def _settings(traits: Traits) -> dict[str, str]:
    return {name: label(t) for name, t in traits.items() if not isinstance(t, Parameter) or t.value is not None}


def _with_variants(tuning: Tuning, session: Session | None, traits: dict[str, Traits]) -> Tuning:
    """A log that names no variant for a config gets one only if exactly one fits."""
    if all(trial.variant for trial in tuning.trials):
        return tuning
    settings = {digest: _settings(one) for digest, one in traits.items() if not session or digest in session.variants}
    trials = []
    for trial in tuning.trials:
        fits = [digest for digest, known in settings.items()
                if all(known.get(name, text).strip("'") == text for name, text in trial.config.items())]  # fmt: skip
        trials.append(structs.replace(trial, variant=fits[0]) if not trial.variant and len(fits) == 1 else trial)
    return structs.replace(tuning, trials=tuple(trials))


def _inferred(name: str, session: Session, traits: dict[str, Traits]) -> Tuning:
    trials = tuple(Trial(_settings(traits.get(digest or "", {})), digest) for digest in session.variants)
    constant = set().union(*(trial.config for trial in trials))
    arguments = session.trial.arguments.items()
    numbers = [f"{key}={show(value)}" for key, value in arguments if isinstance(value, Scalar) and key not in constant]
    tensors = [f"{key}: {show(value)}" for key, value in arguments if isinstance(value, Tensor)]
    winner = list(session.variants).index(session.winner) if session.winner else None
    return Tuning(name, clip(", ".join(numbers or tensors)) or "unknown", trials, winner, session.rank)


def _only_varying(tuning: Tuning) -> Tuning:
    names = dict.fromkeys(name for trial in tuning.trials for name in trial.config)
    varying = [name for name in names if len({trial.config.get(name) for trial in tuning.trials}) > 1] or list(names)[
        :6
    ]
    trials = (structs.replace(t, config={name: t.config.get(name, "") for name in varying}) for t in tuning.trials)
    return structs.replace(tuning, trials=tuple(trials))
