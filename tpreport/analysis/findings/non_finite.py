"""NaN or Inf in a tensor that the kernel reads."""

from collections.abc import Iterator

from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule, places_of
from tpreport.model import TensorData


def check(facts: VariantFacts) -> Iterator[Finding]:
    if facts.variant.dry:  # in a dry run no kernel fills the next one's inputs
        return
    for path, launch in facts.use.non_finite.items():
        if not launch.data or not facts.code.reads(path):
            continue
        data = launch.data[path]
        loads = [access for access in facts.code.accesses if access.action != "store" and path in access.roots]
        yield Finding(
            RULE.name,
            "info" if data.nans == 0 else "warning",  # masks hold infinities on purpose
            f"`{path}` held {_what_it_held(data)} values before launch {launch.number}.",
            "Look at what wrote this tensor: the values were there before this kernel ran.",
            places=places_of(facts, (access.location for access in loads)),
        )


def _what_it_held(data: TensorData) -> str:
    counted = []
    if data.nans:
        counted.append(f"{data.nans:,} NaN")
    if data.infs:
        counted.append(f"{data.infs:,} Inf")
    if counted:
        return " and ".join(counted)
    return "Inf" if data.nans == 0 else "NaN"


RULE = Rule("non-finite", check_variant=check)
