"""Large layout conversions that a loop repeats."""

from collections.abc import Iterator

from tpreport.analysis.conversions import Conversion
from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule, places_of
from tpreport.wording import plural

_NOTABLE_ELEMENTS = 1024
_WARNING_ELEMENTS = 4096


def check(facts: VariantFacts) -> Iterator[Finding]:
    costly = list(filter(_is_costly, facts.code.conversions))
    if not costly:
        return
    largest = max(costly, key=lambda conversion: conversion.elements)
    yield Finding(
        RULE.name,
        "warning" if largest.elements >= _WARNING_ELEMENTS else "info",
        f"{plural(len(costly), 'layout conversion')} in a loop; "
        f"the largest moves {largest.elements:,} elements from `{largest.source}` to `{largest.result}`.",
        "Give the loop's loads and stores the same contiguous dimension, or move the transpose out of the loop.",
        places=places_of(facts, (conversion.location for conversion in costly)),
    )


def _is_costly(conversion: Conversion) -> bool:
    return conversion.in_loop and not conversion.for_matrix and conversion.elements >= _NOTABLE_ELEMENTS


RULE = Rule("convert-in-loop", check_variant=check)
