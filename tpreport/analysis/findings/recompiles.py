"""An argument whose values keep causing new compilations."""

from collections.abc import Iterator

from tpreport.analysis.facts import KernelFacts, VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule, first_few
from tpreport.analysis.specialisation import differing, label
from tpreport.model import Parameter

_NOTABLE_COMPILATIONS = 3
_WARNING_COMPILATIONS = 5
_MOST_STATES = 6


def check(kernel: KernelFacts) -> Iterator[Finding]:
    variants = [facts for facts in kernel.variants if facts.role != "trial"]
    if not kernel.tunings and all(facts.tuned for facts in variants):  # what was tuned is not known
        return
    tuned = {name for tuning in kernel.tunings for trial in tuning.trials for name in trial.config}
    for name in kernel.varying:
        if name not in tuned and (finding := _blame(name, variants)):
            yield finding


def _blame(name: str, variants: list[VariantFacts]) -> Finding | None:
    first_by_state: dict[Parameter, VariantFacts] = {}
    for facts in variants:
        state = facts.traits.get(name)
        if not isinstance(state, Parameter):
            return None
        first_by_state.setdefault(state, facts)
    group = list(first_by_state.values())
    runtime_types = {state.type for state in first_by_state} - {"constexpr"}
    if len(group) < _NOTABLE_COMPILATIONS or len(runtime_types) > 1:
        return None
    if runtime_types:
        advice = f'Add `do_not_specialize=["{name}"]`.'
    elif any(differing(group[0].traits, facts.traits) == ["target"] for facts in group):
        return None
    else:
        advice = f"Pass `{name}` at run time, or round it to a few sizes."
    states = first_few([label(state) for state in first_by_state], _MOST_STATES, "; ")
    extra_ms = [facts.variant.compile_ms for facts in group[1:] if facts.variant.compile_ms]
    cost = f", costing {sum(extra_ms) / 1000:.2f} s" if extra_ms else ""
    message = f"`{name}` caused {len(group)} compilations ({states}){cost}."
    return Finding(RULE.name, "warning" if len(group) >= _WARNING_COMPILATIONS else "info", message, advice)


RULE = Rule("recompiles", check_kernel=check)
