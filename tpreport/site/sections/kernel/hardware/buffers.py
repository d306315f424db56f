"""On AMD, which memory accesses became buffer operations."""

from msgspec import Struct

from tpreport.analysis.facts import VariantFacts
from tpreport.hardware import is_amd
from tpreport.site.sections.links import SourceLink, location_link

MOST_PLACES = 20


class RouteRow(Struct):
    level: str  # only in the first row of each
    route: str
    loads: int
    stores: int
    atomics: int


class BufferOperations(Struct):
    verdict: str
    rows: list[RouteRow]
    stayed_global: list[SourceLink | None]


def buffer_operations(facts: VariantFacts) -> BufferOperations | None:
    if not is_amd(facts.variant.target) or not facts.code.accesses:
        return None
    levels = facts.code.routes
    locations = list(dict.fromkeys(access.location for access in facts.code.stayed_global))
    if not locations:
        verdict = "Every block access is a buffer operation."
    elif not levels["TTGIR"]["buffer"]:
        verdict = "No access is a buffer operation."
    else:
        verdict = "Some accesses stayed global."
    rows = [
        RouteRow("" if position else level, route, counts["load"], counts["store"], counts["atomic"])
        for level, routes in levels.items()
        for position, (route, counts) in enumerate(routes.items())
    ]
    return BufferOperations(verdict, rows, [location_link(facts, location) for location in locations[:MOST_PLACES]])
