"""Instruction counts, with a column for the whole kernel and one for each loop."""

from collections.abc import Callable, Mapping

from msgspec import Struct

from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.instructions import Instructions, Profile
from tpreport.analysis.opcodes import Meaning
from tpreport.model.stages import stage_title
from tpreport.model.values import clip
from tpreport.site.sections.links import Link, stage_link

_SPACES = {"async": "async copy,", "tma": "TMA", "scratch": "stack or scratch"}


class CountRow(Struct):
    name: str
    counts: list[str]


class InstructionTable(Struct):
    stage: str
    loops: list[Link]
    groups: list[list[CountRow]]


def instruction_tables(facts: VariantFacts) -> list[InstructionTable]:
    return [_table(facts, listing) for listing in facts.code.assembly.values()]


def _table(facts: VariantFacts, listing: Instructions) -> InstructionTable:
    profiles = [listing.whole, *listing.loops]
    groups = [
        _rows([{"all": profile.total} | profile.mix for profile in profiles], str),
        _rows([profile.accesses for profile in profiles], _access_name),
        _rows([profile.matrix for profile in profiles], clip),
        _rows([_waits(profile) for profile in profiles], str),
    ]
    return InstructionTable(
        stage=stage_title(listing.stage),
        loops=[_loop_link(facts, listing.stage, loop) for loop in listing.loops],
        groups=[group for group in groups if group],
    )


def _rows[Key](columns: list[Mapping[Key, int]], name: Callable[[Key], str]) -> list[CountRow]:
    """One for each thing that the first column, the whole kernel, has any of."""
    present = [key for key, count in columns[0].items() if count]
    return [CountRow(name(key), [f"{column.get(key, 0):,}" for column in columns]) for key in present]


def _waits(profile: Profile) -> dict[str, int]:
    return {"waits on counters or groups": profile.waits, "of those, for everything": profile.drains}


def _access_name(meaning: Meaning) -> str:
    width = f" of {meaning.width} B" if meaning.width else ""
    return f"{_SPACES.get(meaning.space, meaning.space)} {meaning.action}{width}"


def _loop_link(facts: VariantFacts, stage: str, loop: Profile) -> Link:
    place = facts.place(loop.location)
    return stage_link(facts, stage, loop.first, f"Loop, line {place.line}" if place else "Loop")
