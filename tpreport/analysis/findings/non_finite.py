"""NaN or Inf in a tensor that the kernel reads."""

from collections.abc import Iterator

from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule, places_of
from tpreport.model import TensorData


def check(facts: VariantFacts) -> Iterator[Finding]:
    if facts.variant.dry:  # in a dry run no kernel fills the next one's inputs
        return
    for path, launch in facts.use.non_finite.items():
        loads = [access for access in facts.code.accesses_to(path, launch.call) if access.action != "store"]
        if not launch.data or not loads:
            continue
        data = launch.data[path]
        yield Finding(
            RULE.name,
            "info" if data.nans == 0 else "warning",  # masks hold infinities on purpose
            f"`{path}` held {_what_it_held(data)} values before launch {launch.number}.",
            "Look at what wrote this tensor before this launch, which did not make these values.",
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
