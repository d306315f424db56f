"""On AMD, block accesses that did not become buffer operations."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tpreport.analysis.access_arguments import passed, shown, targets
from tpreport.analysis.accesses import Access
from tpreport.analysis.buffer_refusals import Refusal
from tpreport.analysis.declarations import is_generated
from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule, Severity, places_of
from tpreport.model import Tensor

_TWO_GIB = 1 << 31


class _Reason(NamedTuple):
    words: str
    advice: str = ""
    severity: Severity = "info"


_REASONS = {
    Refusal.SWITCHED_OFF: _Reason(
        "`AMDGCN_USE_BUFFER_OPS` is off", "Turn on `AMDGCN_USE_BUFFER_OPS`, which is `knobs.amd.use_buffer_ops`."
    ),
    Refusal.ATOMICS_SWITCHED_OFF: _Reason(
        "`AMDGCN_USE_BUFFER_ATOMICS` is off",
        "Turn on `AMDGCN_USE_BUFFER_ATOMICS`, which is `knobs.amd.use_buffer_atomics`.",
    ),
    Refusal.NO_ATOMICS_ON_TARGET: _Reason("Triton makes no buffer atomics for this target"),
    Refusal.NO_COPIES_ON_TARGET: _Reason("this target has no buffer form of an asynchronous copy"),
    Refusal.MAX_OR_MIN: _Reason("Triton has no buffer form of an atomic max or min on signed integers or floats"),
    Refusal.BFLOAT16_ADD: _Reason("this target has no buffer form of an atomic add on bfloat16"),
    Refusal.ATOMIC_TYPE: _Reason("buffer atomics do not take this element type"),
    Refusal.SYSTEM_SCOPE: _Reason(
        "buffer atomics do not have system scope",
        'Use `scope="gpu"` if neither the host nor another GPU uses the values while the kernel runs.',
    ),
    Refusal.NO_COMMON_BASE: _Reason("the compiler did not reduce the addresses to one base pointer plus offsets"),
    Refusal.UNKNOWN: _Reason("reason unknown"),
}


def check(facts: VariantFacts) -> Iterator[Finding]:
    groups: dict[_Reason, list[Access]] = defaultdict(list)
    for access in facts.code.accesses:
        if refusal := facts.code.refusals.get(access.line):
            reason = _storage_reason(facts, access) if refusal is Refusal.UNMARKED_STORAGE else _REASONS[refusal]
            groups[reason].append(access)
    for reason, stayed in groups.items():
        if is_generated(facts.variant) and reason != _REASONS[Refusal.SWITCHED_OFF]:
            continue
        message = (
            f"{len(stayed)} of {len(facts.code.accesses)} memory operations, on {targets(facts, stayed)}, "
            f"stayed global rather than buffer operations: {reason.words}."
        )
        places = places_of(facts, (access.location for access in stayed))
        yield Finding(RULE.name, reason.severity, message, reason.advice, places=places)


def _storage_reason(facts: VariantFacts, access: Access) -> _Reason:
    unproven = "and the offsets are not proven to stay within that"
    for root in sorted(access.roots):
        tensor = passed(facts, root)
        if not isinstance(tensor, Tensor):
            continue
        name = shown(facts, root)
        if tensor.span * tensor.item_bytes >= _TWO_GIB:
            return _Reason(f"{name} spans 2 GiB or more, {unproven}")
        if (tensor.storage_bytes or 0) >= _TWO_GIB:
            advice = "Give the tensor a storage of its own, as `.clone()` does: a slice keeps its parent's."
            return _Reason(f"{name} is a view of a storage of 2 GiB or more, {unproven}", advice, "warning")
    return _Reason(f"the storage of {targets(facts, [access])} is not known to be under 2 GiB, {unproven}")


RULE = Rule("global-not-buffer", check_variant=check)
