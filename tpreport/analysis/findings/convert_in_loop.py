"""A loop whose tensors run along different dimensions, so that every iteration transposes a block."""

from collections.abc import Iterator

from tpreport.analysis.conversions import Conversion, transposing
from tpreport.analysis.declarations import is_generated
from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule, places_of
from tpreport.wording import plural

_NOTABLE_ELEMENTS = 1024
_WARNING_ELEMENTS = 4096


def check(facts: VariantFacts) -> Iterator[Finding]:
    candidates = list(filter(_is_large_and_unforced, facts.code.conversions))
    stays_in_registers = facts.code.resources.shared_bytes == 0
    if not candidates or stays_in_registers or is_generated(facts.variant) or _has_explicit_layouts(facts):
        return
    avoidable = transposing(candidates, facts.variant.stage("ttgir"))
    if not avoidable:
        return
    largest = max(conversion.elements for conversion in avoidable)
    advice = "Lay the tensors out so that the loop's loads and stores are contiguous along the same dimension."
    if not any(conversion.loop and conversion.loop.stores for conversion in avoidable):
        advice += " If the loop only sums, keep one sum per tensor and combine them after it."
    yield Finding(
        RULE.name,
        "warning" if largest >= _WARNING_ELEMENTS else "info",
        f"Every iteration of a loop transposes {plural(len(avoidable), 'block')} of up to {largest:,} elements "
        "between threads: its accesses run along different dimensions.",
        advice,
        places=places_of(facts, (conversion.location for conversion in avoidable)),
    )


def _is_large_and_unforced(conversion: Conversion) -> bool:
    """A matrix product dictates its layouts, and what follows an inner loop costs little beside that loop."""
    loop = conversion.loop
    if loop is None or loop.multiplies_matrices or loop.has_inner_loop or conversion.conditional:
        return False
    return loop.loads + loop.stores >= 2 and conversion.elements >= _NOTABLE_ELEMENTS


def _has_explicit_layouts(facts: VariantFacts) -> bool:
    """In Gluon, each conversion is one that the author asked for."""
    return any(definition.kind == "gluon" for definition in facts.variant.definitions)


RULE = Rule("convert-in-loop", check_variant=check)
