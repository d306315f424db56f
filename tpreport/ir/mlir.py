"""Operations and locations in TTIR, TTGIR and Gluon IR."""

import math
import re

from msgspec import Struct

from tpreport.file_names import unescape
from tpreport.ir.locations import DEEPEST_CHAIN, Chain, Listing, Locations
from tpreport.memo import Memo
from tpreport.model import Place

_OP = re.compile(r'( *)(?:(%[^=]*?) = )?"?([a-z_]+\.[\w.]+)')
_LOCATION_TOKEN = re.compile(r'"((?:[^"\\]|\\.)*)"(?::(\d+))?|(#loc\d*)|(fused)')
_VALUE = re.compile(r"%[\w.$-]+(?:#\d+)?")
_TENSOR = re.compile(r"<((?:\d+x)+)(?:!tt\.ptr<)?([a-z]+(\d+))")


class Op(Struct):
    line: int  # from 0
    name: str
    result: str
    text: str  # what follows the name
    parents: tuple["Op", ...]
    location: int = 0
    end: int = 0  # the line of the closing brace, for an operation with a region

    @property
    def operands(self) -> list[str]:
        return _VALUE.findall(self.text)

    @property
    def loops(self) -> list["Op"]:
        return [parent for parent in self.parents if parent.is_loop]

    @property
    def is_loop(self) -> bool:
        return self.name in ("scf.for", "scf.while")

    def tensors(self) -> list[tuple[tuple[int, ...], int]]:
        """The shape and element bits of each tensor type on the line."""
        return [(tuple(map(int, shape.split("x")[:-1])), int(bits)) for shape, _, bits in _TENSOR.findall(self.text)]

    def elements(self) -> int:
        tensors = self.tensors()
        return math.prod(tensors[0][0]) if tensors else 1


def parse(text: str, table: Locations) -> tuple[Listing, list[Op]]:
    lines = text.split("\n")
    aliases = dict(line.split(" = ", 1) for line in lines if line.startswith("#loc") and " = " in line)
    chains: Memo[str, Chain] = Memo(lambda alias: _resolve(alias, aliases, chains))
    ids: Memo[str, int] = Memo(lambda location: table.add(_chain(location, chains)))
    locations, ops = [0] * len(lines), []
    parents: tuple[Op, ...] = ()
    indents: list[int] = []
    for number, line in enumerate(lines):
        if line[:1] == "#":
            continue
        if line[-1:] == ")" and (start := line.rfind(" loc(")) >= 0:
            locations[number] = ids[line[start:]]
        if match := _OP.match(line):
            op = Op(number, match[3], match[2] or "", line[match.end() :], parents, locations[number], number)
            ops.append(op)
            if line[-1] == "{" and len(parents) < DEEPEST_CHAIN:
                parents = (*parents, op)
                indents.append(len(match[1]))
        elif parents and line[-1:] != "{" and line.find("}") == indents[-1]:
            region, parents = parents[-1], parents[:-1]  # its location stands on this closing line
            indents.pop()
            region.end, region.location = number, locations[number]
            locations[region.line] = locations[number]
    return Listing(text, lines, locations), ops


def _resolve(alias: str, aliases: dict[str, str], chains: Memo[str, Chain]) -> Chain:
    chains[alias] = ()  # ends a cycle
    return _chain(aliases.get(alias, ""), chains)


def _chain(location: str, chains: Memo[str, Chain]) -> Chain:
    """Places in textual order, which for `callsite(a at b)` is innermost first. Of fused ones, the first counts."""
    chain: Chain = ()
    fused = False
    for file, line, alias, is_fused in _LOCATION_TOKEN.findall(location):
        fused = fused or bool(is_fused)
        if alias:
            chain += chains[alias]
        elif line.strip("0"):
            chain += (Place(unescape(file), int(line)),)
        if fused and chain:
            break
    return chain[:DEEPEST_CHAIN]
