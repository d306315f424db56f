"""32-bit offsets into a tensor that they cannot span."""

from collections.abc import Iterator

from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule, places_of

_WRAPS_AT = 1 << 31


def check(facts: VariantFacts) -> Iterator[Finding]:
    for name, tensor in facts.use.largest.items():
        risky = [
            access
            for access in facts.code.accesses
            if name in access.roots and access.route != "descriptor" and not access.wide
        ]
        if risky and tensor.span > _WRAPS_AT:
            yield Finding(
                RULE.name,
                "warning",
                f"`{name}` spans {tensor.span:,} elements, but its offsets are 32-bit and wrap at {_WRAPS_AT:,}.",
                "Widen the index before it is multiplied: `tl.program_id(0).to(tl.int64)`.",
                places=places_of(facts, (access.location for access in risky)),
            )


RULE = Rule("offset-overflow", check_variant=check)
