"""Block loads and stores that were not vectorised."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tpreport.analysis.accesses import Access, Pattern
from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule, argument_names, places_of
from tpreport.analysis.instructions import AccessSite, NarrowAccesses


class _Cause(NamedTuple):
    pattern: Pattern
    fewest_instructions: int  # per operation of the IR
    only_in_loops: bool
    warns_up_to: int  # bytes per access, in a loop
    words: str
    advice: str


_CAUSES = (
    _Cause(
        Pattern.STRIDED,
        fewest_instructions=4,
        only_in_loops=False,
        warns_up_to=4,
        words="neighbouring elements are a stride apart",
        advice="Make the fastest-changing index the one with stride 1, or pass a contiguous tensor.",
    ),
    _Cause(
        Pattern.CONTIGUOUS,
        fewest_instructions=8,
        only_in_loops=True,
        warns_up_to=2,
        words="the compiler cannot prove the addresses or the mask aligned",
        advice=(
            "Keep pointers 16-byte aligned and sizes and strides multiples of 16, or promise it with `tl.multiple_of`."
        ),
    ),
)


def check(facts: VariantFacts) -> Iterator[Finding]:
    if not facts.code.virtual:
        return
    narrow = facts.code.virtual.narrow
    by_site: dict[AccessSite, list[Access]] = defaultdict(list)
    for access in facts.code.accesses:
        site = AccessSite(access.location, access.action)
        if access.roots and access.location and not access.scalar and site in narrow:
            by_site[site].append(access)
    for cause in _CAUSES:
        sites = [site for site, accesses in by_site.items() if _explains(cause, accesses, narrow[site])]
        if not sites:
            continue
        slow = [access for site in sites for access in by_site[site]]
        count = sum(narrow[site].instructions for site in sites)
        width = min(narrow[site].width for site in sites)
        in_loop = any(access.in_loop for access in slow)
        where = " in a loop" if in_loop else ""
        yield Finding(
            RULE.name,
            "warning" if in_loop and width <= cause.warns_up_to else "info",
            f"{count} accesses to {argument_names(slow)}{where} move {width} bytes each, not 16: {cause.words}.",
            cause.advice,
            places=places_of(facts, (site.location for site in sites)),
        )


def _explains(cause: _Cause, accesses: list[Access], narrow: NarrowAccesses) -> bool:
    if narrow.instructions < cause.fewest_instructions * len(accesses):
        return False
    if cause.only_in_loops and not all(access.in_loop for access in accesses):
        return False
    return all(access.pattern == cause.pattern for access in accesses)


RULE = Rule("narrow-access", check_variant=check)
