"""Instruction mix, access widths and waits, for a whole assembly listing and for each of its loops."""

import re
from collections import Counter
from typing import NamedTuple

from msgspec import Struct

from tpreport.analysis.opcodes import MEANINGS, Meaning
from tpreport.ir.locations import Listing

MOST_LOOPS = 8
_MOST_CANDIDATES = 4 * MOST_LOOPS  # the longest loops by text, whose instructions are then counted
_SHORTEST_LOOP = 5  # instructions; a shorter one only waits
_WIDEST_NARROW = 4  # bytes per thread

# A label, and the comments that follow it.
_LABEL = re.compile(r"\n(\$L__BB\w+|\.LBB\w+|\.L_x_\d+):(?=([^\n]*(?:\n\s+(?://|;)[^\n]*)*))")
_BRANCH = {
    "ptx": re.compile(r"bra(?:\.uni)?\s+(\$L__BB\w+)"),
    "amdgcn": re.compile(r"s_c?branch\w*\s+(\.LBB\w+)"),
    "sass": re.compile(r"BRA[^`\n]*`\((\.L_x_\d+)"),
}
_DRAIN = re.compile(r"(?:vm|lgkm)cnt\(0\)|s_wait_(?:load|ds)\w* 0(?:x0)?\b|wait_group\S*\s+0;|wait_all")


class Profile(Struct):
    first: int  # lines, from 0
    last: int
    total: int
    mix: dict[str, int]
    accesses: dict[Meaning, int]
    matrix: dict[str, int]
    waits: int
    drains: int  # waits for everything outstanding
    location: int = 0  # of a loop's branch


class AccessSite(NamedTuple):
    location: int
    action: str


class NarrowAccesses(NamedTuple):
    instructions: int
    width: int  # bytes per thread


class Instructions(Struct):
    stage: str
    language: str
    whole: Profile
    loops: list[Profile]
    by_location: dict[int, int]
    narrow: dict[AccessSite, NarrowAccesses]  # small loads and stores of global memory
    scratch: dict[int, int]  # stack accesses by location
    scratch_in_loops: dict[int, int]
    priorities: int  # `s_setprio`


class _Span(NamedTuple):
    first: int
    last: int


def instructions(stage: str, language: str, listing: Listing) -> Instructions:
    meanings = MEANINGS[language]
    by_location: Counter[int] = Counter()
    scratch: Counter[int] = Counter()
    totals: Counter[str] = Counter()
    narrow: dict[AccessSite, NarrowAccesses] = {}
    for (opcode, location), count in Counter(zip(listing.opcodes, listing.locations)).items():
        if not opcode:
            continue
        meaning = meanings[opcode]
        by_location[location] += count
        totals[opcode] += count
        if meaning.space == "scratch":
            scratch[location] += count
        elif meaning.kind == "global memory" and (width := _narrow_width(meaning)):
            site = AccessSite(location, meaning.action)
            earlier = narrow[site].instructions if site in narrow else 0
            narrow[site] = NarrowAccesses(earlier + count, width)
    loops = _largest_loops(language, listing)
    return Instructions(
        stage=stage,
        language=language,
        whole=_profile(language, listing, _Span(0, len(listing.lines) - 1), totals),
        loops=loops,
        by_location=dict(by_location),
        narrow=narrow,
        scratch=dict(scratch),
        scratch_in_loops=_scratch_in_loops(language, listing, loops) if scratch else {},
        priorities=totals["s_setprio"],
    )


def _scratch_in_loops(language: str, listing: Listing, loops: list[Profile]) -> dict[int, int]:
    meanings = MEANINGS[language]
    lines = sorted({line for loop in loops for line in range(loop.first, loop.last + 1) if listing.opcodes[line]})
    return dict(Counter(listing.locations[at] for at in lines if meanings[listing.opcodes[at]].space == "scratch"))


def _narrow_width(meaning: Meaning) -> int | None:
    if meaning.action != "atomic" and meaning.width and meaning.width <= _WIDEST_NARROW:
        return meaning.width
    return None


def _largest_loops(language: str, listing: Listing) -> list[Profile]:
    """In the order of the listing."""
    text = listing.text
    longest = sorted(_loop_offsets(language, text), key=lambda span: span.last - span.first, reverse=True)
    loops = []
    for offsets in longest[:_MOST_CANDIDATES]:
        lines = _Span(text.count("\n", 0, offsets.first), text.count("\n", 0, offsets.last))
        loop = _profile(language, listing, lines, Counter(listing.opcodes[lines.first : lines.last + 1]))
        if loop.total >= _SHORTEST_LOOP:
            loops.append(loop)
    loops.sort(key=lambda loop: loop.total, reverse=True)
    return sorted(loops[:MOST_LOOPS], key=lambda loop: loop.first)


def _loop_offsets(language: str, text: str) -> list[_Span]:
    """From a label to the last branch back to it. LLVM's comments tell loops from jumps back out of cold code."""
    starts = {}
    for match in _LABEL.finditer(text):
        label, comments = match.groups()
        if language == "sass" or "Loop" in comments:
            starts[label] = match.start(1)
    if not starts:
        return []
    ends = {}
    for branch in _BRANCH[language].finditer(text):
        label = branch[1]
        if label in starts and starts[label] < branch.start():
            ends[starts[label]] = branch.start()
    spans: list[_Span] = []
    for start, end in sorted(ends.items()):
        if spans and start < spans[-1].last < end:  # the blocks of one rotated loop
            spans[-1] = _Span(spans[-1].first, end)
        else:
            spans.append(_Span(start, end))
    return spans


def _profile(language: str, listing: Listing, lines: _Span, counts: Counter[str]) -> Profile:
    meanings = MEANINGS[language]
    mix: Counter[str] = Counter()
    accesses: Counter[Meaning] = Counter()
    matrix = {}
    del counts[""]
    for opcode, count in counts.items():
        meaning = meanings[opcode]
        mix[meaning.kind] += count
        if meaning.space:
            accesses[meaning] += count
        elif meaning.kind == "matrix":
            matrix[opcode.replace(".sync.aligned", "")] = count
    waiting = {opcode for opcode in counts if "wait" in opcode}
    return Profile(
        first=lines.first,
        last=lines.last,
        total=counts.total(),
        mix=dict(mix.most_common()),
        accesses={meaning: accesses[meaning] for meaning in sorted(accesses, key=_widest_first)},
        matrix=matrix,
        waits=sum(counts[opcode] for opcode in waiting),
        drains=_drains(listing, lines, waiting) if waiting else 0,
        location=listing.locations[lines.last],
    )


def _widest_first(meaning: Meaning) -> tuple[str, str, str, int]:
    return meaning.kind, meaning.space, meaning.action, -(meaning.width or 0)


def _drains(listing: Listing, lines: _Span, waiting: set[str]) -> int:
    within = slice(lines.first, lines.last + 1)
    pairs = zip(listing.opcodes[within], listing.lines[within])
    return sum(1 for opcode, line in pairs if opcode in waiting and _DRAIN.search(line))
