"""Links, and the addresses by which they open the code explorer."""

from urllib.parse import quote

from msgspec import Struct

from tpreport.analysis.facts import VariantFacts
from tpreport.file_names import base_name
from tpreport.model import Place
from tpreport.site.sections.text import shorten

LONGEST_FILE_NAME = 32
LONGEST_CODE = 110


class Link(Struct):
    text: str
    href: str


class SourceLink(Link):
    code: str  # the line itself, where its source is at hand


def variant_link(facts: VariantFacts) -> Link:
    return Link(facts.variant.id, f"#v={facts.variant.id}")


def stage_link(facts: VariantFacts, stage: str, line: int, text: str) -> Link:
    """`line` counts from 0."""
    return Link(text, f"#v={facts.variant.id}&b={stage}&line={stage}:{line + 1}")


def source_link(facts: VariantFacts, place: Place | None) -> SourceLink | None:
    if place is None:
        return None
    name = base_name(place.file)
    return SourceLink(
        text=f"{name}:{place.line}" if len(name) <= LONGEST_FILE_NAME else f"line {place.line}",
        href=f"#v={facts.variant.id}&line={quote(place.file, errors='replace')}:{place.line}",
        code=shorten(facts.text(place), LONGEST_CODE),
    )


def location_link(facts: VariantFacts, location: int) -> SourceLink | None:
    """To the line of Python that a location of the IR stands for."""
    return source_link(facts, facts.place(location))
