"""Pairs the kernels and variants of two runs, whose hashes, lines and Inductor numbers need not agree."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from tpreport.analysis.facts import KernelFacts, VariantFacts
from tpreport.analysis.survey import Survey

_INDUCTOR_NUMBER = re.compile(r"\b(triton_(?:poi|per|red|tem|for|spl|unk|mix)_\w*?)_\d+\b")


class Pair[T](NamedTuple):
    """One side is None for something that was added or removed."""

    old: T | None
    new: T | None


def pair_up[T](old: Sequence[T], new: Sequence[T], keys: Sequence[Callable[[T], Hashable]]) -> list[Pair[T]]:
    """Try each key in turn, from the strictest. A key of None matches nothing."""
    unmatched = dict(enumerate(old))
    partners: dict[int, T] = {}  # by position in `new`
    for key in keys:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index, item in unmatched.items():
            waiting[key(item)].append(index)
        waiting.pop(None, None)
        for index, item in enumerate(new):
            if index not in partners and (queue := waiting.get(key(item))):
                partners[index] = unmatched.pop(queue.popleft())
    present = [Pair(partners.get(index), item) for index, item in enumerate(new)]
    return present + [Pair(item, None) for item in unmatched.values()]


def unnumbered(text: str) -> str:
    return _INDUCTOR_NUMBER.sub(r"\1", text)


def _body(kernel: KernelFacts) -> str | None:
    source = next((one.source for variant in kernel.kernel.variants for one in variant.definitions), None)
    return source and source.partition("(")[2].rstrip()


def _specialisation(facts: VariantFacts) -> Hashable:
    variant = facts.variant
    return variant.target, variant.number("num_warps"), variant.number("num_stages"), tuple(variant.leaves)


def _interface(kernel: KernelFacts) -> Hashable:
    return frozenset(tuple(facts.variant.leaves) for facts in kernel.variants)


def _constants(facts: VariantFacts) -> Hashable:
    return tuple((leaf.name, leaf.type, leaf.value) for leaf in facts.variant.leaves)


_KERNEL_KEYS: list[Callable[[KernelFacts], Hashable]] = [
    lambda one: (one.kernel.name, _body(one), _interface(one)),
    lambda one: (unnumbered(one.kernel.name), _body(one), _interface(one)),
    lambda one: (unnumbered(one.kernel.name), _body(one)),
    lambda one: _body(one) if one.kernel.name.startswith("triton_") else None,
    lambda one: (one.kernel.name, _interface(one)),
    lambda one: one.kernel.name,
    lambda one: unnumbered(one.kernel.name),
]
_VARIANT_KEYS: list[Callable[[VariantFacts], Hashable]] = [
    lambda one: one.variant.hash,
    lambda one: (_specialisation(one), repr(one.traits | {"Triton": ""})),
    _specialisation,
    lambda one: (one.variant.target, _constants(one), one.role),
    lambda one: (one.variant.target, one.role == "trial"),
    lambda one: (_constants(one), one.role),
]


def match_kernels(old: Survey, new: Survey) -> list[Pair[KernelFacts]]:
    before = [old.facts(kernel) for kernel in old.run.kernels]
    after = [new.facts(kernel) for kernel in new.run.kernels]
    return pair_up(before, after, _KERNEL_KEYS)


def match_variants(old: KernelFacts, new: KernelFacts) -> list[Pair[VariantFacts]]:
    return pair_up(old.variants, new.variants, _VARIANT_KEYS)
