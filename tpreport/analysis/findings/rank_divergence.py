"""Ranks of one job that used different variants."""

from collections import defaultdict
from collections.abc import Iterator

from tpreport.analysis.autotune import tuned_names
from tpreport.analysis.declarations import is_generated
from tpreport.analysis.facts import KernelFacts, VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule, first_few
from tpreport.analysis.specialisation import differing, label
from tpreport.model import Parameter
from tpreport.model.values import clip

_MOST_GROUPS = 6
_MOST_RANKS = 8  # named per group

type _Variants = dict[str, VariantFacts]  # by their traits, since equal variants need not have equal hashes


def check(kernel: KernelFacts) -> Iterator[Finding]:
    by_rank = _variants_by_rank(kernel)
    groups: dict[frozenset[str], list[int]] = defaultdict(list)
    for rank in sorted(by_rank):
        groups[frozenset(by_rank[rank])].append(rank)
    if len(groups) < 2:
        return
    largest, second, *_ = sorted(groups.values(), key=len, reverse=True)
    usual, odd = _closest_pair(by_rank[largest[0]], by_rank[second[0]])
    names = differing(usual.traits, odd.traits)
    if not names:  # nothing can be named that the ranks should agree on
        return
    changes = [f"{name} {label(usual.traits[name])} or {label(odd.traits[name])}" for name in names]
    members = [first_few(list(map(str, ranks)), _MOST_RANKS, ", ") for ranks in groups.values()]
    tuned = tuned_names(kernel.tunings)
    chosen = [name for name in names if not _follows_from_work(name, by_rank)]
    if tuned.intersection(names) and not is_generated(odd.variant):
        cure = "Pin one autotune config for all ranks"
    else:
        cure = f"Make {' and '.join(f'`{name}`' for name in names[:_MOST_GROUPS])} alike on all ranks"
    yield Finding(
        RULE.name,
        "warning" if chosen and not is_generated(odd.variant) else "info",
        f"Ranks used different variants (groups: {' | '.join(members[:_MOST_GROUPS])}): {clip('; '.join(changes))}.",
        f"{cure} if they must agree in speed or bit for bit.",
        variant=odd.variant.hash,
    )


def _follows_from_work(name: str, by_rank: dict[int, _Variants]) -> bool:
    """Whether a trait is a run-time argument's form or the rank's own number, which ranks are meant to differ in."""
    states = [(rank, facts.traits[name]) for rank, variants in by_rank.items() for facts in variants.values()]
    if any(isinstance(state, Parameter) and state.type != "constexpr" for _, state in states):
        return True
    return all(label(state) == str(rank) for rank, state in states)


def _variants_by_rank(kernel: KernelFacts) -> dict[int, _Variants]:
    """What each rank launched or, in a log without launches, compiled."""
    by_rank: dict[int, _Variants] = defaultdict(dict)
    for facts in kernel.variants:
        ranks = facts.use.ranks if kernel.usage.real.count else facts.variant.ranks
        for rank in ranks:
            by_rank[rank][repr(facts.traits)] = facts
    return by_rank


def _closest_pair(usual: _Variants, odd: _Variants) -> tuple[VariantFacts, VariantFacts]:
    """One variant of each side, of which the other side lacks at least one."""
    pairs = [
        (one, other)
        for key, one in usual.items()
        for other_key, other in odd.items()
        if key not in odd or other_key not in usual
    ]
    return min(pairs, key=lambda pair: len(differing(pair[0].traits, pair[1].traits)))


RULE = Rule("rank-divergence", check_kernel=check)
