"""One element of an integer or pointer in Triton's IR, and whether its 32-bit arithmetic has wrapped."""

import math
import operator
import re
from collections.abc import Callable

from msgspec import Struct, structs

from tpreport.ir.mlir import Op

_RINGS: dict[str, Callable[[int, int], int]] = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
    "arith.shli": lambda number, places: number << (places % 64),
}
_SCALES = ("arith.muli", "arith.shli")
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "slt": operator.lt,
    "sle": operator.le,
    "sgt": operator.gt,
    "sge": operator.ge,
}
_SAME_ELEMENT = (
    "tt.splat",
    "tt.broadcast",
    "tt.expand_dims",
    "tt.reshape",
    "tt.trans",
    "tt.bitcast",
    "ttg.convert_layout",
)
_PREDICATE = re.compile(r" (\w+),")
_LARGEST = 1 << 128  # repeated products are not followed beyond this


class Wrap(Struct, frozen=True):
    location: int
    exact: int | None  # what the operation should have given; None for a product of values that only the GPU knew


class Element(Struct, frozen=True):
    exact: int | None = None  # as if the integer had no width; of a pointer, its offset
    bits: int = 64
    wrap: Wrap | None = None
    reach: float = math.inf  # the size of an unknown value, without those of its terms that are 32-bit

    @property
    def held(self) -> int | None:
        """What the register holds."""
        if self.exact is None or self.bits == 1:
            return self.exact
        half = 1 << (self.bits - 1)
        return (self.exact + half) % (2 * half) - half

    @property
    def size(self) -> float:
        if self.held is not None:
            return abs(self.held)
        return 0 if self.bits <= 32 else self.reach


def compute(op: Op, inputs: list[Element]) -> Element:
    bits = op.integer_bits or 64
    match op.name, inputs:
        case name, [only] if name in _SAME_ELEMENT:
            return only
        case "arith.extsi", [narrow]:
            return Element(narrow.held, bits, narrow.wrap, narrow.size)
        case "arith.extui", [narrow]:
            return _widened_unsigned(narrow, bits)
        case "arith.trunci", [wide]:
            return _checked(Element(wide.exact, bits, wide.wrap), op.location)
        case "tt.addptr", [pointer, offset]:
            return combined("arith.addi", pointer, offset, 64, op.location)
        case name, [left, right] if name in _RINGS:
            return combined(name, left, right, bits, op.location)
        case "arith.select", [condition, chosen, other]:
            if condition.held is None:
                return either(chosen, other)
            return chosen if condition.held else other
        case "arith.cmpi", [left, right]:
            return Element(_compared(op, left.held, right.held), 1)
        case name, [left, right]:  # what is hashed or reduced may wrap on purpose, so no wrap is passed on
            return Element(_other(name, left.held, right.held), bits)
    return Element(bits=bits)


def combined(name: str, left: Element, right: Element, bits: int, location: int) -> Element:
    """A sum, difference or product. Its exact value counts, since a later term may undo a wrap."""
    wrap = _surest(left.wrap, right.wrap)
    first, second = (left.held, right.held) if bits == 64 else (left.exact, right.exact)
    if first is not None and second is not None:
        exact = _RINGS[name](first, second)
        return _checked(Element(exact if abs(exact) < _LARGEST else None, bits, wrap), location)
    if name not in _SCALES:
        return Element(None, bits, wrap, left.size + right.size)
    if bits == 32 and wrap is None:
        wrap = Wrap(location, None)
    return Element(None, bits, wrap)


def either(one: Element, other: Element) -> Element:
    """The result of a choice that only the GPU knew."""
    if one == other:
        return one
    return Element(None, one.bits, _surest(one.wrap, other.wrap), max(one.size, other.size))


def _surest(one: Wrap | None, other: Wrap | None) -> Wrap | None:
    if other and other.exact is not None and (one is None or one.exact is None):
        return other
    return one or other


def _checked(element: Element, location: int) -> Element:
    if element.exact is None or element.bits != 32:
        return element
    if element.exact == element.held:
        return structs.replace(element, wrap=None)
    return structs.replace(element, wrap=element.wrap or Wrap(location, element.exact))


def _widened_unsigned(narrow: Element, bits: int) -> Element:
    if narrow.exact is None:
        return Element(None, bits, reach=0)
    unsigned = narrow.exact % (1 << narrow.bits)
    return Element(unsigned, bits, None if unsigned == narrow.exact else narrow.wrap)


def _compared(op: Op, left: int | None, right: int | None) -> int | None:
    predicate = _PREDICATE.match(op.text)
    if left is None or right is None or not predicate or predicate[1] not in _COMPARISONS:
        return None
    return int(_COMPARISONS[predicate[1]](left, right))


def _other(name: str, left: int | None, right: int | None) -> int | None:
    if name == "arith.andi" and 0 in (left, right):
        return 0
    if left is None or right is None:
        return None
    match name:
        case "arith.andi":
            return left & right
        case "arith.ori":
            return left | right
        case "arith.xori":
            return left ^ right
        case "arith.minsi":
            return min(left, right)
        case "arith.maxsi":
            return max(left, right)
        case "arith.divsi" | "arith.divui" if left >= 0 and right > 0:
            return left // right
        case "arith.remsi" | "arith.remui" if left >= 0 and right > 0:
            return left % right
    return None
