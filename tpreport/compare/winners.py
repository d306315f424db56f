"""Autotune keys for which another config won."""

from collections import defaultdict
from typing import NamedTuple

from tpreport.analysis.changes import Change
from tpreport.analysis.facts import KernelFacts, VariantFacts
from tpreport.analysis.specialisation import label
from tpreport.compare.matching import Pair
from tpreport.model.values import clip
from tpreport.wording import plural


class _Key(NamedTuple):
    text: str
    rank: int | None

    def __str__(self) -> str:
        return clip(self.text) if self.rank is None else f"{clip(self.text)} on rank {self.rank}"


class _Winner(NamedTuple):
    config: dict[str, str]  # only the settings that varied among its rivals
    variant: VariantFacts | None

    def setting(self, name: str) -> str | None:
        if name not in self.config and self.variant and name in self.variant.traits:
            return label(self.variant.traits[name]).strip("'")
        return self.config.get(name)


class WinnerChanges(NamedTuple):
    changes: list[Change]
    variants: list[Pair[VariantFacts]]  # each old winner with the new one, where the logs name both


def winner_changes(old: KernelFacts, new: KernelFacts) -> WinnerChanges:
    """Keys whose winner changed in the same way share a row."""
    earlier = _winners(old)
    keys_by_change: dict[tuple[str, str], list[_Key]] = defaultdict(list)
    variants: dict[tuple[str, str], Pair[VariantFacts]] = {}
    for key, winners in _winners(new).items():
        if key not in earlier or any(not _differing(one, other) for one in earlier[key] for other in winners):
            continue
        before, after = earlier[key][0], winners[0]
        names = _differing(before, after)
        keys_by_change[_config_text(before, names), _config_text(after, names)].append(key)
        if before.variant and after.variant:
            variants[before.variant.variant.hash, after.variant.variant.hash] = Pair(before.variant, after.variant)
    changes = [Change(_title(keys), *configs) for configs, keys in keys_by_change.items()]
    return WinnerChanges(changes, list(variants.values()))


def _winners(kernel: KernelFacts) -> dict[_Key, list[_Winner]]:
    """Several processes may each have tuned a key. A run without a GPU has no winners."""
    winners = defaultdict(list)
    for tuning in kernel.tunings:
        for position, trial in enumerate(tuning.trials):
            if position == tuning.winner:
                variant = kernel.by_hash.get(trial.variant or "")
                winners[_Key(tuning.key, tuning.rank)].append(_Winner(trial.config, variant))
    return winners


def _differing(old: _Winner, new: _Winner) -> list[str]:
    known = [name for name in old.config | new.config if None not in (old.setting(name), new.setting(name))]
    return [name for name in known if old.setting(name) != new.setting(name)]


def _config_text(winner: _Winner, names: list[str]) -> str:
    return clip(", ".join(f"{name}={winner.setting(name)}" for name in names))


def _title(keys: list[_Key]) -> str:
    title = f"autotune winner for {keys[0]}"
    if len(keys) > 1:
        title += f" and {plural(len(keys) - 1, 'more key')}"
    return title
