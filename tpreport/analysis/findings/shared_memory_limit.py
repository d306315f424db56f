"""A variant that needs more shared memory than its GPU gives one block."""

import re
from collections.abc import Iterator

from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule, places_of
from tpreport.hardware import ARCHITECTURES
from tpreport.model import Scalar, Variant

_DRIVER_LIMIT = re.compile(r"shared memory, Required: \d+, Hardware limit: (\d{1,12})")
_SMALLEST_BLOCK_SIZE = 16  # a smaller constant is more likely a flag or a count


def shared_limit(facts: VariantFacts) -> int | None:
    """The limit, if the variant is over it. The driver's own word counts before the table's."""
    error = facts.variant.error
    if error and (told := _DRIVER_LIMIT.search(error.message)):
        return int(told[1])
    arch = ARCHITECTURES.get(facts.variant.target or "")
    if arch and (facts.code.resources.shared_bytes or 0) > arch.shared_limit:
        return arch.shared_limit
    return None


def check(facts: VariantFacts) -> Iterator[Finding]:
    variant = facts.variant
    limit = shared_limit(facts)
    needed = facts.code.resources.shared_bytes
    if limit is None or needed is None:
        return
    knobs = " or ".join(_knobs(variant)) or "the block sizes"
    yield Finding(
        RULE.name,
        "error",
        f"Needs {needed:,} bytes of shared memory; {variant.target} allows {limit:,}. It cannot launch.",
        f"Lower {knobs}. {_where_it_fits(needed)}",
        places=places_of(facts, (access.location for access in facts.code.accesses if access.in_loop)),
        detail=variant.error.traceback if variant.error else "",
    )


def _knobs(variant: Variant) -> Iterator[str]:
    stages = variant.number("num_stages") or 1
    if stages > 1:
        yield f"`num_stages` = {stages}"
    for leaf in variant.leaves:
        value = leaf.value
        if isinstance(value, Scalar) and value.type == "int" and int(value.text) >= _SMALLEST_BLOCK_SIZE:
            yield f"`{leaf.name}` = {value.text}"


def _where_it_fits(needed: int) -> str:
    targets = [name for name, arch in ARCHITECTURES.items() if arch.shared_limit >= needed]
    if not targets:
        return "No known GPU has that much."
    return f"That much fits on {', '.join(targets)}."


RULE = Rule("shared-memory-limit", check_variant=check, explains_losing=True)
