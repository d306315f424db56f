"""Instructions and locations in PTX, AMDGCN and SASS, where a marker holds until the next one."""

import re
from collections.abc import Callable

from tpreport.file_names import base_name, unescape
from tpreport.ir.limits import integer
from tpreport.ir.llvm import join
from tpreport.ir.locations import Chain, Listing, Locations
from tpreport.memo import Memo
from tpreport.model import Place

_FILE = re.compile(r'\.file\s+(\d+)\s+"([^"]*)"(?: "([^"]*)")?')
_LOC = re.compile(r"\s*\.loc\s+(\d+) (\d+) (\d+)")
_INLINED_AT = re.compile(r"inlined_at (\d+) (\d+) (\d+)")
_CALLER = re.compile(r"@\[ (.+?):(\d+)")
_MARKER = re.compile(r'File "([^"]*)", line (\d+)')
_PTX = re.compile(r"[\s{]*(?:@!?\S+\s+)?([a-z][\w.:]*)(?<!:)(?:[\s;]|$)")
_AMDGCN = re.compile(r"\s+([a-z]+_\w+)(?:\s|$)")
_SASS = re.compile(r"\s+/\*\w+\*/[\s{]*(?:@!?\w+\s+)?([A-Z][\w.]*)")
_INLINE_ASM = re.compile(r"// begin inline asm.*?// end inline asm", re.DOTALL)
_MATRIX = re.compile(r"(\w+\.)?mma")
_SPILL = re.compile(r"Folded (Spill|Reload)")
_END_OF_CODE = re.compile(r"\.section\s+\.debug_|\.amdgpu_metadata")
_PTX_FILE = ".nv_debug_ptx_txt"  # what a SASS marker calls the PTX

# From a line to the location that it marks, or None if it marks none.
type _Locator = Callable[[str], int | None]


def parse_ptx(text: str, table: Locations) -> Listing:
    """From Triton 3.9, LLVM adds an inline assembly line's index to its source line, so markers there are wrong."""
    hidden = text
    if "begin inline asm\n\t.loc" in text:
        hidden = _INLINE_ASM.sub(lambda block: block[0].replace(".loc", "//  "), text)
    listing = _walk(hidden, _PTX, ".loc", _directives(text, table))
    if hidden is text:
        return listing
    return Listing(text, text.split("\n"), listing.locations, listing.opcodes)


def parse_amdgcn(text: str, table: Locations) -> Listing:
    listing = _walk(text, _AMDGCN, ".loc", _directives(text, table))
    if "Folded Spill" in text:
        _mark_spills(listing)
    return listing


def _mark_spills(amdgcn: Listing) -> None:
    """Up to gfx90a, spills are buffer instructions that only a comment tells from the kernel's own traffic. They get
    the names that later GPUs use. A spill that LLVM gives no line belongs to the code before it."""
    latest = 0
    for line, (opcode, at) in enumerate(zip(amdgcn.opcodes, amdgcn.locations)):
        latest = at or latest
        if opcode.startswith(("buffer_", "scratch_")) and _SPILL.search(amdgcn.lines[line]):
            amdgcn.opcodes[line] = opcode.replace("buffer_", "scratch_")
            amdgcn.locations[line] = latest


def parse_sass(text: str, table: Locations, ptx: Listing | None) -> Listing:
    """A PTX marker leads to the whole call chain, so it counts before the Python marker that comes with it."""
    place = Place("", 0)
    stacked = False

    def locate(line: str) -> int | None:
        nonlocal place, stacked
        marker = _MARKER.search(line)
        if not marker:
            return None
        number = integer(marker[2])
        if marker[1] != _PTX_FILE:
            if not stacked:  # the frames of an inlined call follow, outermost last
                place = Place(unescape(marker[1]), number)
            stacked = "inlined at" in line
        elif ptx and 0 < number <= len(ptx.opcodes) and ptx.opcodes[number - 1]:
            return ptx.locations[number - 1]
        return table.complete(place, None) if place.line else 0

    sass = _walk(text, _SASS, "//## ", locate)
    if ptx and "MMA" in text:
        _place_matrix_instructions(sass, ptx)
    return sass


def _place_matrix_instructions(sass: Listing, ptx: Listing) -> None:
    """ptxas marks the set-up of a matrix instruction but not always the instruction, which then seems to belong to
    whatever was scheduled in between. It is given back to the latest line that has a matrix instruction in PTX."""
    dots = {at for opcode, at in zip(ptx.opcodes, ptx.locations) if _MATRIX.match(opcode)} - {0}
    latest = next((at for at in sass.locations if at in dots), 0)
    for line, (opcode, at) in enumerate(zip(sass.opcodes, sass.locations)):
        if at in dots:
            latest = at
        elif latest and opcode.partition(".")[0].endswith("MMA"):
            sass.locations[line] = latest


def _directives(text: str, table: Locations) -> _Locator:
    """Reads `.loc FILE LINE COLUMN`, with the callers that may follow it."""
    files = {number: _file_path(first, second) for number, first, second in _FILE.findall(text)}
    by_name = {base_name(file): file for file in files.values()}
    latest: dict[tuple[str, ...], Chain] = {}  # by file, line and column

    def callers_in(line: str) -> Chain | None:
        if "@[" in line:
            return tuple(Place(by_name.get(name, name), integer(number)) for name, number in _CALLER.findall(line))
        if inlined := _INLINED_AT.search(line):
            file, number, _ = inlined.groups()
            return latest.get(inlined.groups()) or (Place(files.get(file, ""), integer(number)),)
        return None

    def locate(line: str) -> int | None:
        match = _LOC.match(line)
        if not match:
            return None
        file, number, _ = position = match.groups()
        if number == "0" or file not in files:
            return 0
        location = table.complete(Place(files[file], integer(number)), callers_in(line))
        latest[position] = table.chains[location]
        return location

    if "inlined_at" in text:  # only this depends on the directives before it
        return locate
    return Memo(locate).__getitem__


def _file_path(first: str, second: str) -> str:
    """`.file` gives a path, or a folder and a name."""
    if second:
        return join(unescape(first), unescape(second))
    return join("", unescape(first))


def _walk(text: str, instruction: re.Pattern[str], sign: str, locate: _Locator) -> Listing:
    lines = text.split("\n")
    end = _END_OF_CODE.search(text)
    code = lines[: text.count("\n", 0, end.start())] if end else lines
    opcodes = [match[1] if match else "" for match in map(instruction.match, code)]
    locations = []
    current = 0
    for line, opcode in zip(code, opcodes):
        if opcode:
            locations.append(current)
        else:
            locations.append(0)
            if sign in line and (found := locate(line)) is not None:
                current = found
    rest = len(lines) - len(code)
    return Listing(text, lines, locations + [0] * rest, opcodes + [""] * rest)
