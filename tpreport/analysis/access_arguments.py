"""What the rules about memory accesses say of the arguments behind them."""

from collections.abc import Iterable

from tpreport.analysis.accesses import Access
from tpreport.analysis.argument_paths import Part, by_parameter
from tpreport.analysis.facts import VariantFacts
from tpreport.model import Value


def _part(facts: VariantFacts, parameter: str) -> Part | None:
    example = facts.use.example
    return by_parameter(example.call).get(parameter) if example else None


def passed(facts: VariantFacts, parameter: str) -> Value | None:
    """In the variant's example launch."""
    part = _part(facts, parameter)
    return part.value if part else None


def shown(facts: VariantFacts, parameter: str) -> str:
    """As the launches spell it, in backticks."""
    part = _part(facts, parameter)
    return f"`{part.path if part else parameter}`"


def targets(facts: VariantFacts, accesses: Iterable[Access]) -> str:
    roots = {root for access in accesses for root in access.roots}
    return ", ".join(shown(facts, root) for root in sorted(roots)) or "computed pointers"
