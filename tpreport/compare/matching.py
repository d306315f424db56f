"""Pairs the kernels and variants of two runs, whose hashes, lines and Inductor numbers need not agree."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from tpreport.analysis.facts import KernelFacts, VariantFacts

T = TypeVar("T")
Pairs = list[tuple[T | None, T | None]]


def _pair(old: Sequence[T], new: Sequence[T], keys: Sequence[Callable[[T], Hashable]]) -> Pairs[T]:
    """Try each key in turn, from the strictest. A key of None matches nothing."""
    partners: dict[int, int] = {}
    for key in keys:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index in sorted(set(range(len(old))) - set(partners.values())):
            waiting[key(old[index])].append(index)
        waiting.pop(None, None)
        for index, item in enumerate(new):
            if index not in partners and (queue := waiting.get(key(item))):
                partners[index] = queue.popleft()
    gone = sorted(set(range(len(old))) - set(partners.values()))
    pairs: Pairs[T] = [(old[partners[index]] if index in partners else None, item) for index, item in enumerate(new)]
    return pairs + [(old[index], None) for index in gone]


def unnumbered(text: str) -> str:
    return re.sub(r"\b(triton_(?:poi|per|red|tem|for|spl|unk|mix)_\w*?)_\d+\b", r"\1", text)


def _body(kernel: KernelFacts) -> str | None:
    source = next((one.source for variant in kernel.kernel.variants for one in variant.definitions), None)
    return source and source.partition("(")[2].rstrip()


def _specialisation(facts: VariantFacts) -> Hashable:
    variant = facts.variant
    return variant.target, variant.number("num_warps"), variant.number("num_stages"), tuple(variant.leaves)


def _interface(kernel: KernelFacts) -> Hashable:
    return frozenset(tuple(facts.variant.leaves) for facts in kernel.variants)


def match_kernels(old: Sequence[KernelFacts], new: Sequence[KernelFacts]) -> Pairs[KernelFacts]:
    return _pair(old, new, [
        lambda one: (one.kernel.name, _body(one), _interface(one)),
        lambda one: (unnumbered(one.kernel.name), _body(one), _interface(one)),
        lambda one: (unnumbered(one.kernel.name), _body(one)),
        lambda one: _body(one) if one.kernel.name.startswith("triton_") else None,
        lambda one: (one.kernel.name, _interface(one)),
        lambda one: one.kernel.name,
        lambda one: unnumbered(one.kernel.name),
    ])  # fmt: skip


def match_variants(old: Sequence[VariantFacts], new: Sequence[VariantFacts]) -> Pairs[VariantFacts]:
    def constants(facts: VariantFacts) -> Hashable:
        return tuple((leaf.name, leaf.type, leaf.value) for leaf in facts.variant.leaves)

    return _pair(old, new, [
        lambda one: one.variant.hash,
        lambda one: (_specialisation(one), repr(one.traits | {"Triton": ""})),
        _specialisation,
        lambda one: (one.variant.target, constants(one), one.role),
        lambda one: (one.variant.target, one.role == "trial"),
        lambda one: (constants(one), one.role),
    ])  # fmt: skip
