"""Operations and locations in TTIR, TTGIR and Gluon IR."""

import math
import re
from typing import NamedTuple

from msgspec import Struct

from tpreport.errors import Malformed
from tpreport.file_names import unescape
from tpreport.ir.limits import check_depth, integer
from tpreport.ir.locations import DEEPEST_CHAIN, Chain, Listing, Locations
from tpreport.memo import Memo
from tpreport.model import Place

_OP = re.compile(r'( *)(?:(%[^=]*?) = )?"?([a-z_]+\.[\w.]+)')
_LOCATION_TOKEN = re.compile(r'"((?:[^"\\]|\\.)*)"(?::(\d+))?|(#loc\d*)|(fused)')
_VALUE = re.compile(r"%[\w.$-]+(?:#\d+)?")
_TENSOR = re.compile(r"<((?:\d+x)+)(?:!tt\.ptr<)?[a-z]+(\d+)")
_CARRIED = re.compile(r"(%[\w.$-]+) = (%[\w.$#-]+)")
_RESULT = re.compile(r"(%[\w.$-]+)(?::(\d{1,3}))?")
_INTEGER_TYPE = re.compile(r"[ x<]i(1|8|16|32|64)\b")
_CONSTANT = re.compile(r" (?:dense<)?(-?\d{1,19}|true|false)(?![\w.])")

_DEEPEST_NESTING = 64
_MOST_DIMENSIONS = 32
_MOST_ELEMENTS = 1 << 40


class TensorType(NamedTuple):
    shape: tuple[int, ...]
    bits: int  # of an element, or of what it points to

    @property
    def elements(self) -> int:
        return math.prod(self.shape)

    @property
    def bytes(self) -> int:
        return self.elements * max(self.bits // 8, 1)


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
    def results(self) -> list[str]:
        """As later operations spell them: `%a:2` defines `%a#0` and `%a#1`."""
        names: list[str] = []
        for name, count in _RESULT.findall(self.result):
            names += [f"{name}#{index}" for index in range(int(count))] if count else [name]
        return names

    @property
    def carried(self) -> dict[str, str]:
        """Each value that a loop carries, with the one that it starts as. An `scf.for`'s counter comes first."""
        return dict(_CARRIED.findall(self.text))

    @property
    def constant(self) -> int | None:
        """Of an `arith.constant` that is one integer or truth value throughout."""
        match = _CONSTANT.match(self.text)
        if not match:
            return None
        return int(match[1] == "true") if match[1].isalpha() else int(match[1])

    @property
    def integer_bits(self) -> int | None:
        """Of the last integer type on the line: that of the result, or of a `tt.addptr`'s offsets."""
        widths = _INTEGER_TYPE.findall(self.text)
        return int(widths[-1]) if widths else None

    @property
    def is_entry(self) -> bool:
        return self.name == "tt.func" and self.text.startswith(" public")

    @property
    def loops(self) -> list["Op"]:
        return [parent for parent in self.parents if parent.is_loop]

    @property
    def is_loop(self) -> bool:
        return self.name in ("scf.for", "scf.while")

    def tensors(self) -> list[TensorType]:
        """Each tensor type on the line. Raises Malformed for one that no kernel could hold."""
        return [_tensor_type(sizes, bits) for sizes, bits in _TENSOR.findall(self.text)]

    def elements(self) -> int:
        """Of the first tensor type on the line; 1 for a scalar operation."""
        first = _TENSOR.search(self.text)
        return _tensor_type(first[1], first[2]).elements if first else 1


def _tensor_type(sizes: str, bits: str) -> TensorType:
    """`sizes` is spelt like `128x64x`."""
    shape = tuple(map(integer, sizes.split("x")[:-1]))
    if len(shape) > _MOST_DIMENSIONS or math.prod(shape) > _MOST_ELEMENTS:
        raise Malformed("a tensor type is too large")
    return TensorType(shape, integer(bits))


def parse(text: str, table: Locations) -> tuple[Listing, list[Op]]:
    lines = text.split("\n")
    aliases = _Aliases(lines)
    ids: Memo[str, int] = Memo(lambda location: table.add(aliases.chain(location)))
    locations = [0] * len(lines)
    ops = []
    parents: tuple[Op, ...] = ()
    indents: list[int] = []  # of the parents
    for number, line in enumerate(lines):
        if not line or line[0] == "#":
            continue
        if line[-1] == ")" and (start := line.rfind(" loc(")) >= 0:
            locations[number] = ids[line[start:]]
        opens_region = line[-1] == "{"
        if match := _OP.match(line):
            indent, result, name = match.groups("")
            op = Op(number, name, result, line[match.end() :], parents, locations[number], end=number)
            ops.append(op)
            if opens_region and len(parents) < _DEEPEST_NESTING:
                parents = (*parents, op)
                indents.append(len(indent))
        elif parents and not opens_region and line.find("}") == indents[-1]:
            closed = parents[-1]
            parents = parents[:-1]
            indents.pop()
            closed.end = number
            closed.location = locations[closed.line] = locations[number]  # it stands on the closing line
    return Listing(text, lines, locations), ops


class _Aliases:
    """The `#loc3 = loc(...)` lines of a module, which may refer to one another."""

    def __init__(self, lines: list[str]) -> None:
        self._texts = dict(line.split(" = ", 1) for line in lines if line.startswith("#loc") and " = " in line)
        self._chains: dict[str, Chain] = {}

    def chain(self, location: str, depth: int = 0) -> Chain:
        """Places in textual order, which for `callsite(a at b)` is innermost first. Of fused ones, the first counts."""
        chain: Chain = ()
        fused = False
        for file, line, alias, fuses in _LOCATION_TOKEN.findall(location):
            if fuses:
                fused = True
            elif alias:
                chain += self._resolve(alias, depth + 1)
            elif line and (number := integer(line)):
                chain += (Place(unescape(file), number),)
            if (fused and chain) or len(chain) >= DEEPEST_CHAIN:
                break
        return chain[:DEEPEST_CHAIN]

    def _resolve(self, alias: str, depth: int) -> Chain:
        if alias not in self._chains:
            check_depth(depth)
            self._chains[alias] = ()  # ends a cycle
            self._chains[alias] = self.chain(self._texts.get(alias, ""), depth)
        return self._chains[alias]
