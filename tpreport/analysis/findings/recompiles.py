"""An argument whose values keep causing new compilations."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from tpreport.analysis.autotune import tuned_names
from tpreport.analysis.declarations import can_pass_at_run_time, is_generated
from tpreport.analysis.facts import KernelFacts, VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule, Severity, first_few
from tpreport.analysis.specialisation import label, next_power_of_two
from tpreport.model import Parameter, Scalar
from tpreport.wording import duration

_NOTABLE_COMPILATIONS = 3
_WARNING_COMPILATIONS = 5
_LEAST_SAVED = 2  # compilations that the advice must spare
_MOST_STATES = 6
_LARGEST_MODE = 16  # small constants may select a mode or an axis, which cannot be rounded
_DIVISIBILITY = 16  # Triton specialises an integer on being a multiple of this

_UNSPECIALISE = "Add {names} to `do_not_specialize`."
_PASS_AT_RUN_TIME = "Pass {names} at run time, without `tl.constexpr`."
_ROUND = "Round {names} up with `triton.next_power_of_2`, and mask the excess."


class _Argument(NamedTuple):
    """One that the program's author can stop from causing compilations."""

    name: str
    states: list[Parameter]  # in each variant
    cure: str  # a sentence with a gap for the names
    cured: list[Hashable]  # what would still tell the variants apart after the cure

    @property
    def forms(self) -> int:
        return len(set(self.states))

    @property
    def is_constant(self) -> bool:
        return self.cure != _UNSPECIALISE

    def follows(self, other: "_Argument") -> bool:
        """Whether it changes only when the other does."""
        return len(set(zip(other.states, self.states))) == other.forms


def check(kernel: KernelFacts) -> Iterator[Finding]:
    variants = _of_busiest_rank([facts for facts in kernel.variants if facts.role != "trial"])
    if len(variants) < _NOTABLE_COMPILATIONS or is_generated(variants[0].variant):
        return
    if not kernel.tunings and all(facts.tuned for facts in variants):  # what was tuned is not known
        return
    tuned = tuned_names(kernel.tunings)
    varying = [name for name in kernel.varying if name not in tuned]
    arguments = [argument for name in varying if (argument := _curable(name, variants))]
    charged: set[str] = set()
    for cause in _causes(arguments):
        if _saved(cause, varying, variants) >= _LEAST_SAVED:
            yield _finding(cause, variants, charged)


def _of_busiest_rank(variants: list[VariantFacts]) -> list[VariantFacts]:
    """Another rank or another GPU has to compile for itself in any case."""
    groups: dict[tuple[str | None, int | None], list[VariantFacts]] = defaultdict(list)
    for facts in variants:
        ranks: list[int | None] = [*sorted(facts.variant.ranks)]
        for rank in ranks or [None]:
            groups[facts.variant.target, rank].append(facts)
    return max(groups.values(), key=len, default=[])


def _curable(name: str, variants: list[VariantFacts]) -> _Argument | None:
    states = [state for facts in variants if isinstance(state := facts.traits[name], Parameter)]
    if len(states) < len(variants) or len(set(states)) < _NOTABLE_COMPILATIONS:
        return None
    run_time_types = {state.type for state in states} - {"constexpr"}
    if run_time_types:
        if len(run_time_types) > 1 or not name.isidentifier() or _changes_accesses(states, variants):
            return None
        return _Argument(name, states, _UNSPECIALISE, [None for _ in states])
    numbers = [number for state in states if (number := _number(state)) is not None]
    if len(numbers) < len(states):
        return None
    if can_pass_at_run_time(variants[0].variant, name):
        return _Argument(name, states, _PASS_AT_RUN_TIME, list(map(_run_time_form, numbers)))
    sizes = [number for number in numbers if isinstance(number, int) and number > 0]
    are_sizes = len(sizes) == len(states) and max(sizes) > _LARGEST_MODE
    if are_sizes and any(size != next_power_of_two(size) for size in sizes):
        return _Argument(name, states, _ROUND, list(map(next_power_of_two, sizes)))
    return None


def _number(state: Parameter) -> int | float | None:
    if not isinstance(state.value, Scalar) or state.value.type == "bool":
        return None
    value = state.value.value
    return value if isinstance(value, int | float) else None


def _run_time_form(number: int | float) -> Hashable:
    if isinstance(number, float):
        return None
    return number == 1, number % _DIVISIBILITY == 0


def _changes_accesses(states: list[Parameter], variants: list[VariantFacts]) -> bool:
    """If so the specialisation earns its compilations: without it, accesses would be narrower."""
    kinds: dict[Parameter, set[Hashable]] = defaultdict(set)
    for state, facts in zip(states, variants):
        if facts.code.virtual is None:
            return True
        kinds[state].update(facts.code.virtual.whole.accesses)
    return len(set(map(frozenset, kinds.values()))) > 1


def _causes(arguments: list[_Argument]) -> Iterator[list[_Argument]]:
    """Each leading argument, with the constants that change along with it and so must be cured too."""
    waiting = sorted(arguments, key=lambda argument: (argument.forms, argument.is_constant), reverse=True)
    while waiting:
        leader, *others = waiting
        followers = [other for other in others if other.follows(leader)]
        waiting = [other for other in others if other not in followers]
        yield [leader, *(other for other in followers if other.is_constant or not leader.is_constant)]


def _saved(cause: list[_Argument], varying: list[str], variants: list[VariantFacts]) -> int:
    """How many of the compilations would not happen after the cure."""
    now: dict[str, list[Hashable]] = {name: [facts.traits[name] for facts in variants] for name in varying}
    afterwards = now | {argument.name: argument.cured for argument in cause}
    return len(set(zip(*now.values()))) - len(set(zip(*afterwards.values())))


def _finding(cause: list[_Argument], variants: list[VariantFacts], charged: set[str]) -> Finding:
    """`charged` holds the variants whose time a finding has stated already."""
    leader = cause[0]
    first_by_state: dict[Parameter, VariantFacts] = {}
    for state, facts in zip(leader.states, variants):
        first_by_state.setdefault(state, facts)
    extra = [facts.variant for facts in first_by_state.values()][1:]
    extra_ms = sum(variant.compile_ms or 0 for variant in extra if variant.hash not in charged)
    charged.update(variant.hash for variant in extra)

    states = first_few(list(map(label, first_by_state)), _MOST_STATES, "; ")
    message = f"`{leader.name}` caused {leader.forms} compilations ({states})"
    if extra_ms:
        message += f", costing {duration(extra_ms)}"
    if len(cause) > 1:
        message += f"; {_names(cause[1:])} changed with it"
    severity: Severity = "warning" if leader.forms >= _WARNING_COMPILATIONS else "info"
    return Finding(RULE.name, severity, f"{message}.", _advice(cause))


def _advice(cause: list[_Argument]) -> str:
    by_cure: dict[str, list[_Argument]] = defaultdict(list)
    for argument in cause:
        by_cure[argument.cure].append(argument)
    return " ".join(cure.format(names=_names(arguments)) for cure, arguments in by_cure.items())


def _names(arguments: list[_Argument]) -> str:
    return " and ".join(f"`{argument.name}`" for argument in arguments)


RULE = Rule("recompiles", check_kernel=check)
