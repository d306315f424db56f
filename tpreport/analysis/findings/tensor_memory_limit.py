"""A variant that needs more tensor memory than an SM has."""

from collections.abc import Iterator

from tpreport.analysis import knobs
from tpreport.analysis.causes import hit_by
from tpreport.analysis.declarations import is_generated
from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule, places_of
from tpreport.analysis.limits import TENSOR_MEMORY, exceeded_limits


def check(facts: VariantFacts) -> Iterator[Finding]:
    variant = facts.variant
    limit = exceeded_limits(facts).get(TENSOR_MEMORY)
    if limit is None:
        return
    buffers = facts.code.resources.tiles.tensor
    accumulators = tuple(buffer.shape for buffer in buffers if buffer.bytes == buffers[0].bytes)
    yield Finding(
        RULE.name,
        "error",
        f"Needs {limit.required:,} columns of tensor memory; {variant.target} has {limit.allowed:,}. It cannot launch."
        + hit_by(variant.error),
        knobs.GENERATED if is_generated(variant) else knobs.smaller_tiles(facts, accumulators),
        places=places_of(facts, (buffer.location for buffer in buffers)),
        detail=variant.error.traceback if variant.error else "",
    )


RULE = Rule("tensor-memory-limit", check_variant=check, explains_losing=True)
