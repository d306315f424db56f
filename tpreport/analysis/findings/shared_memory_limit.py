"""A variant that needs more shared memory than its GPU gives one block."""

from collections.abc import Iterator

from tpreport.analysis import knobs
from tpreport.analysis.causes import hit_by
from tpreport.analysis.declarations import is_generated
from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule, places_of
from tpreport.analysis.limits import SHARED_MEMORY, Limit, exceeded_limits
from tpreport.hardware import ARCHITECTURES, is_amd
from tpreport.model import Run


def check(facts: VariantFacts) -> Iterator[Finding]:
    variant = facts.variant
    limit = exceeded_limits(facts).get(SHARED_MEMORY)
    if limit is None:
        return
    memory = "shared memory (LDS)" if is_amd(variant.target) else "shared memory"
    yield Finding(
        RULE.name,
        "error",
        f"Needs {limit.required:,} bytes of {memory}; {variant.target} allows {limit.allowed:,}. It cannot launch."
        + hit_by(variant.error),
        _advice(facts, limit),
        places=places_of(facts, _locations(facts)),
        detail=variant.error.traceback if variant.error else "",
    )


def _advice(facts: VariantFacts, limit: Limit) -> str:
    if is_generated(facts.variant):
        return knobs.GENERATED
    return knobs.any_of(knobs.fewer_stages(facts, limit.allowed), knobs.smaller_shared_tiles(facts, limit.allowed))


def _locations(facts: VariantFacts) -> list[int]:
    """Of the largest buffers, or else of the layout conversions, which pass through shared memory."""
    buffers = sorted(facts.code.resources.tiles.shared, key=lambda buffer: buffer.bytes, reverse=True)
    return [buffer.location for buffer in buffers] or [conversion.location for conversion in facts.code.conversions]


def check_run(run: Run) -> Iterator[Finding]:
    """A real driver refuses what does not fit. The stand-in cannot, for a target whose limits it does not know."""
    targets = {variant.target for kernel in run.kernels for variant in kernel.variants if variant.dry}
    for target in sorted(filter(None, targets - ARCHITECTURES.keys())):
        yield Finding(
            RULE.name,
            "info",
            f"The limits of {target} are not known, so whether the kernels fit on it could not be checked.",
            "Record on the GPU itself, whose driver checks every kernel that it loads.",
        )


RULE = Rule("shared-memory-limit", check_variant=check, check_run=check_run, explains_losing=True)
