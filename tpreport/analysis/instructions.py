"""Instruction mix, access widths and waits, for a whole assembly listing and for each of its loops."""

import re
from collections import Counter

from msgspec import Struct

from tpreport.analysis.opcodes import MEANINGS, Meaning
from tpreport.ir.locations import Listing

MOST_LOOPS = 8

_LABEL = re.compile(r"\n(\$L__BB\w+|\.LBB\w+|\.L_x_\d+):")
_BRANCH = {
    "ptx": re.compile(r"bra(?:\.uni)?\s+(\$L__BB\w+)"),
    "amdgcn": re.compile(r"s_c?branch\w*\s+(\.LBB\w+)"),
    "sass": re.compile(r"BRA[^`\n]*`\((\.L_x_\d+)"),
}
_LOOP_COMMENT = re.compile(r"[^\n]*(?:\n\s+(?://|;)[^\n]*)*")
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


class Instructions(Struct):
    stage: str
    whole: Profile
    loops: list[Profile]
    by_location: dict[int, int]
    narrow: dict[tuple[int, str], tuple[int, int]]  # (location, action): count and width of small global accesses
    scratch: dict[int, int]  # stack accesses by location
    priorities: int  # `s_setprio`


def instructions(stage: str, listing: Listing) -> Instructions:
    meanings = MEANINGS[stage]
    by_location: Counter[int] = Counter()
    scratch: Counter[int] = Counter()
    totals: Counter[str] = Counter()
    narrow: dict[tuple[int, str], tuple[int, int]] = {}
    for (opcode, location), count in Counter(zip(listing.opcodes, listing.locations)).items():
        if opcode:
            meaning = meanings[opcode]
            by_location[location] += count
            totals[opcode] += count
            if meaning.space == "scratch":
                scratch[location] += count
            elif meaning.kind == "global memory" and meaning.action != "atomic" and (meaning.width or 16) <= 4:
                earlier = narrow.get((location, meaning.action), (0, 0))[0]
                narrow[location, meaning.action] = earlier + count, meaning.width or 0
    loops = [
        _profile(stage, listing, first, last, Counter(listing.opcodes[first : last + 1]))
        for first, last in _loops(stage, listing)
    ]
    loops = sorted(sorted((loop for loop in loops if loop.total > 4), key=lambda loop: -loop.total)[:MOST_LOOPS],
                   key=lambda loop: loop.first)  # fmt: skip
    whole = _profile(stage, listing, 0, len(listing.lines) - 1, totals)
    return Instructions(stage, whole, loops, dict(by_location), narrow, dict(scratch), totals["s_setprio"])


def _loops(stage: str, listing: Listing) -> list[tuple[int, int]]:
    """From a label to the last branch back to it. LLVM's comments tell loops from jumps back out of cold code."""
    text = listing.text
    labels = {
        match[1]: match.start() + 1
        for match in _LABEL.finditer(text)
        if stage == "sass" or "Loop" in _LOOP_COMMENT.match(text, match.end())[0]  # type: ignore[index]
    }
    if not labels:
        return []
    ends = {
        labels[match[1]]: match.start()
        for match in _BRANCH[stage].finditer(text)
        if labels.get(match[1], len(text)) < match.start()
    }
    spans: list[tuple[int, int]] = []
    for start, end in sorted(ends.items()):
        if spans and start < spans[-1][1] < end:  # the blocks of one rotated loop
            spans[-1] = spans[-1][0], end
        else:
            spans.append((start, end))
    spans = sorted(spans, key=lambda span: span[0] - span[1])[: 4 * MOST_LOOPS]
    return [(text.count("\n", 0, start), text.count("\n", 0, end)) for start, end in spans]


def _profile(stage: str, listing: Listing, first: int, last: int, counts: Counter[str]) -> Profile:
    meanings = MEANINGS[stage]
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
    drains = 0
    if waiting := {opcode for opcode in counts if "wait" in opcode}:
        span = zip(listing.opcodes[first : last + 1], listing.lines[first : last + 1])
        drains = sum(opcode in waiting and _DRAIN.search(line) is not None for opcode, line in span)
    ordered = dict(sorted(accesses.items(), key=lambda item: (*item[0][:3], -(item[0].width or 0))))
    waits = sum(counts[opcode] for opcode in waiting)
    return Profile(
        first, last, counts.total(), dict(mix.most_common()), ordered, matrix, waits, drains, listing.locations[last]
    )
