"""Whether a variant asks for more than its GPU gives one block."""

import re
from typing import NamedTuple

from tpreport.analysis.facts import VariantFacts
from tpreport.hardware import ARCHITECTURES

# As Triton's OutOfResources words them.
SHARED_MEMORY = "shared memory"
TENSOR_MEMORY = "tensor memory"

_REFUSAL = re.compile(rf"({SHARED_MEMORY}|{TENSOR_MEMORY}), Required: (\d{{1,12}}), Hardware limit: (\d{{1,12}})")


class Limit(NamedTuple):
    """In bytes of shared memory, or columns of tensor memory."""

    resource: str
    required: int
    allowed: int


def exceeded_limit(facts: VariantFacts) -> Limit | None:
    """The one for which Triton refuses to load the variant."""
    return next(iter(exceeded_limits(facts).values()), None)


def exceeded_limits(facts: VariantFacts) -> dict[str, Limit]:
    """By resource, in the order in which Triton checks. The driver's own word counts before the table's."""
    found = {}
    error = facts.variant.error
    if error and (told := _REFUSAL.search(error.message)):
        found[told[1]] = Limit(told[1], int(told[2]), int(told[3]))
    if arch := ARCHITECTURES.get(facts.variant.target or ""):
        used = facts.code.resources
        shared = Limit(SHARED_MEMORY, used.shared_bytes or 0, arch.shared_limit)
        tensor = Limit(TENSOR_MEMORY, used.tensor_columns or 0, arch.tensor_columns)
        for limit in (shared, tensor):
            if limit.required > limit.allowed > 0:
                found.setdefault(limit.resource, limit)
    return found
