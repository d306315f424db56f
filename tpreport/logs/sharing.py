"""Holds equal things once. Every rank records the same IR and stacks, and all harvests are in memory together."""

from tpreport.logs.harvest import Harvest
from tpreport.model import Frame, Variant

_LARGE_FIELDS = ("packed", "metadata", "definitions", "parameters")


class Sharing:
    def __init__(self) -> None:
        self._variants: dict[str, Variant] = {}
        self._stages: dict[bytes, bytes] = {}
        self._stacks: dict[str, tuple[Frame, ...]] = {}

    def share(self, harvest: Harvest) -> Harvest:
        for _, variant in harvest.variants:
            first = self._variants.setdefault(variant.hash, variant)
            for name in _LARGE_FIELDS:
                if getattr(variant, name) == getattr(first, name):
                    setattr(variant, name, getattr(first, name))
        harvest.stages = [(digest, name, self._stages.setdefault(text, text)) for digest, name, text in harvest.stages]
        harvest.stacks = {key: self._stacks.setdefault(key, frames) for key, frames in harvest.stacks.items()}
        return harvest
