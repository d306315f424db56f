"""32-bit arithmetic that wraps on the way to an address."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tpreport.analysis.addresses import corner_addresses
from tpreport.analysis.argument_paths import Part, parts
from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule, places_of
from tpreport.analysis.integers import Element, Wrap
from tpreport.analysis.usage import WRAPS_AT
from tpreport.ir import mlir
from tpreport.ir.locations import Locations
from tpreport.model import Tensor

_ADVICE = "Widen the index with `.to(tl.int64)` before it is multiplied or added to. Widening the result is too late."


class _Evidence(NamedTuple):
    message: str
    wraps: list[Wrap]


def check(facts: VariantFacts) -> Iterator[Finding]:
    if not facts.use.large_calls or not facts.code.accesses:
        return
    # Few kernels come this far, so their IR is parsed again rather than kept for all.
    table = Locations()
    listing, ops = mlir.parse(facts.variant.stage("ttgir"), table)
    roots = {access.line: access.roots for access in facts.code.accesses if access.route != "descriptor"}
    found: dict[str, _Evidence] = {}
    for call in facts.use.large_calls:
        offsets: dict[str, list[Element]] = defaultdict(list)
        for address in corner_addresses(listing, ops, facts.variant.leaves, call):
            for root in roots.get(address.line, ()):
                offsets[root].append(address.offset)
        for part in parts(call):
            own = [offset for name in part.positions for offset in offsets[name]]
            if part.path not in found and (evidence := _evidence(part, own)):
                found[part.path] = evidence
    numbers = {chain: number for number, chain in enumerate(facts.code.chains)}
    for message, wraps in found.values():
        locations = (numbers.get(table.chains[wrap.location], 0) for wrap in wraps)
        yield Finding(RULE.name, "warning", message, _ADVICE, places=places_of(facts, locations))


def _evidence(part: Part, offsets: list[Element]) -> _Evidence | None:
    tensor = part.value
    if not isinstance(tensor, Tensor) or tensor.span <= WRAPS_AT:
        return None
    spans = f"`{part.path}` spans {tensor.span:,} elements"
    wraps = [offset.wrap for offset in offsets if offset.wrap]
    if seen := [wrap for wrap in wraps if wrap.exact is not None]:
        message = f"{spans}, and a 32-bit offset into it reaches {seen[0].exact:,}, which wraps at {WRAPS_AT:,}."
        return _Evidence(message, seen)
    if wraps and all(offset.size + WRAPS_AT < tensor.span for offset in offsets if offset.wrap):
        message = f"{spans}, but only a 32-bit product leads to its far end, and that wraps at {WRAPS_AT:,}."
        return _Evidence(message, wraps)
    return None


RULE = Rule("offset-overflow", check_variant=check)
