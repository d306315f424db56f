"""Block loads and stores that were not vectorised."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from tpreport.analysis.access_arguments import passed, shown, targets
from tpreport.analysis.accesses import LOADED_INTEGER, LOADED_POINTER, Access, Pattern
from tpreport.analysis.declarations import is_generated
from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule, places_of
from tpreport.analysis.instructions import AccessSite, NarrowAccesses
from tpreport.model import Scalar, Tensor, Value

_WIDEST = 16  # bytes
# The fewest narrow instructions, for each operation of the IR, that are worth a finding.
_FEWEST_STRIDED = 4
_FEWEST_IN_LOOP = 8
_FEWEST_OUTSIDE_LOOPS = 32


class _Cause(NamedTuple):
    words: str  # `{}` stands for the arguments at fault
    advice: str = ""
    warns_up_to: int = 0  # bytes per access, in a loop


_STRIDED = _Cause(
    "neighbouring elements are a stride apart",
    "Lay the tensor out so that one dimension of the block has stride 1, as `.contiguous()` does for the last.",
    warns_up_to=4,
)
_FROM_TABLE = _Cause(
    "the pointer is made from an integer, so its alignment is unknown",
    "If it is 16-byte aligned, say so after the cast: `pointer = tl.multiple_of(pointer, 16)`.",
    warns_up_to=4,
)
_FROM_DATA = _Cause(
    "an offset or a bound is loaded from memory, so its alignment is unknown",
    "If it is always a multiple of 16, say so after the load: `value = tl.multiple_of(value, 16)`.",
)
_ODD_START = _Cause(
    "the first element is not 16-byte aligned in {}",
    "Pass a tensor that is aligned, such as a `.clone()` of this view.",
    warns_up_to=2,
)
_ODD_SIZES = _Cause(
    "the rows or their ends are not aligned, with {}",
    "If the shape is yours to choose, pad it so that sizes and strides are multiples of 16.",
)
_ROUND_SIZES = _Cause(
    "the rows are aligned, with {}, but Triton notices only multiples of 16",
    "Declare these arguments `tl.constexpr`, at the cost of one compilation for each value.",
    warns_up_to=2,
)
_UNSPECIALISED = _Cause("Triton does not know the alignment of {}")
_UNEXPLAINED = _Cause("reason unknown")


class _Diagnosis(NamedTuple):
    cause: _Cause
    arguments: Collection[str] = ()


def check(facts: VariantFacts) -> Iterator[Finding]:
    if not facts.code.virtual or is_generated(facts.variant):
        return
    narrow = facts.code.virtual.narrow
    by_site: dict[AccessSite, list[Access]] = defaultdict(list)
    for access in facts.code.accesses:
        site = AccessSite(access.location, access.action)
        if access.location and not access.scalar and site in narrow:
            by_site[site].append(access)
    by_cause: dict[_Cause, list[AccessSite]] = defaultdict(list)
    at_fault: dict[_Cause, set[str]] = defaultdict(set)
    for site, accesses in by_site.items():
        if diagnosis := _diagnose(facts, accesses, narrow[site]):
            by_cause[diagnosis.cause].append(site)
            at_fault[diagnosis.cause].update(diagnosis.arguments)
    for cause, sites in by_cause.items():
        slow = [access for site in sites for access in by_site[site]]
        count = sum(narrow[site].instructions for site in sites)
        width = min(narrow[site].width for site in sites)
        in_loop = any(access.in_loop for access in slow)
        where = " in a loop" if in_loop else ""
        why = cause.words.format(", ".join(_with_value(facts, name) for name in sorted(at_fault[cause])))
        yield Finding(
            RULE.name,
            "warning" if in_loop and width <= cause.warns_up_to else "info",
            f"{count} accesses to {targets(facts, slow)}{where} move {width} bytes each, not 16: {why}.",
            cause.advice,
            places=places_of(facts, (site.location for site in sites)),
        )


def _diagnose(facts: VariantFacts, accesses: list[Access], narrow: NarrowAccesses) -> _Diagnosis | None:
    """None if the accesses are too few to matter, or could not be wider."""
    each = narrow.instructions / len(accesses)
    patterns = {access.pattern for access in accesses}
    if patterns == {Pattern.STRIDED} and each >= _FEWEST_STRIDED:
        return _Diagnosis(_STRIDED)
    in_loop = any(access.in_loop for access in accesses)
    if patterns != {Pattern.CONTIGUOUS} or each < (_FEWEST_IN_LOOP if in_loop else _FEWEST_OUTSIDE_LOOPS):
        return None
    unaligned = {name for access in accesses for name in access.unaligned}
    if not unaligned and not in_loop:  # as when a matrix multiply's result is stored in the layout that it has
        return None
    return _why_unaligned(facts, unaligned, _elements_per_access(facts, accesses))


def _why_unaligned(facts: VariantFacts, unaligned: set[str], elements: int) -> _Diagnosis:
    """What is really unaligned comes before what is only not known to be aligned."""
    values = {name: passed(facts, name) for name in unaligned - {LOADED_POINTER, LOADED_INTEGER}}
    numbers = {name: number for name, value in values.items() if (number := _integer(value)) is not None}
    if odd := [name for name, number in numbers.items() if number % elements]:
        return _Diagnosis(_ODD_SIZES, odd)
    if views := [name for name, value in values.items() if isinstance(value, Tensor) and value.misalignment]:
        return _Diagnosis(_ODD_START, views)
    if LOADED_POINTER in unaligned:
        return _Diagnosis(_FROM_TABLE)
    if LOADED_INTEGER in unaligned:
        return _Diagnosis(_FROM_DATA)
    if not values:
        return _Diagnosis(_UNEXPLAINED)
    return _Diagnosis(_ROUND_SIZES if len(numbers) == len(values) else _UNSPECIALISED, values)


def _elements_per_access(facts: VariantFacts, accesses: list[Access]) -> int:
    """In the widest access. Without a recorded tensor, elements count as bytes."""
    tensors = [passed(facts, root) for access in accesses for root in access.roots]
    item_bytes = min((tensor.item_bytes for tensor in tensors if isinstance(tensor, Tensor)), default=1)
    return max(_WIDEST // max(item_bytes, 1), 1)


def _integer(value: Value | None) -> int | None:
    return int(value.text) if isinstance(value, Scalar) and value.type == "int" else None


def _with_value(facts: VariantFacts, name: str) -> str:
    number = _integer(passed(facts, name))
    return shown(facts, name) if number is None else f"{shown(facts, name)} = {number}"


RULE = Rule("narrow-access", check_variant=check)
