"""Scalar integer expressions of TTIR, kept so that they can be worked out for any launch."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from msgspec import Struct

from tpreport.ir.mlir import Op

_CASTS = {"arith.extsi", "arith.extui", "arith.trunci", "arith.bitcast"}
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
    "arith.divsi": operator.floordiv,
    "arith.divui": operator.floordiv,
    "arith.remsi": operator.mod,
    "arith.minsi": min,
    "arith.maxsi": max,
}
_DIVISIONS = {"arith.divsi", "arith.divui", "arith.remsi"}
_INTEGER = re.compile(r" (-?\d+) : i")
_AXIS = re.compile(r" ([xyz])\b")
_MOST_OPERATIONS = 64  # a term that uses each result twice doubles with every line


class Number(Struct, frozen=True):
    value: float


class Argument(Struct, frozen=True):
    path: str


class ProgramId(Struct, frozen=True):
    axis: int


class ProgramCount(Struct, frozen=True):
    axis: int


class Arithmetic(Struct, frozen=True):
    name: str
    left: "Term"
    right: "Term"
    operations: int  # this one and all below it


type Term = Number | Argument | ProgramId | ProgramCount | Arithmetic


class Inputs(NamedTuple):
    """What a launch supplies."""

    integers: dict[str, float]  # by path
    grid: tuple[int, ...]


def term_of(op: Op, terms: Mapping[str, Term]) -> Term | None:
    """None unless the result follows from constants, arguments and the grid. `terms` holds the earlier values."""
    if op.name == "arith.constant":
        number = _INTEGER.match(op.text)
        return Number(float(number[1])) if number else None
    if op.name in ("tt.get_program_id", "tt.get_num_programs") and (letter := _AXIS.match(op.text)):
        axis = "xyz".index(letter[1])
        return ProgramId(axis) if op.name == "tt.get_program_id" else ProgramCount(axis)
    if op.name in _CASTS and (operands := op.operands):
        return terms.get(operands[0])
    if op.name in _ARITHMETIC:
        return _arithmetic(op.name, [terms.get(value) for value in op.operands])
    return None


def _arithmetic(name: str, operands: list[Term | None]) -> Term | None:
    if len(operands) != 2:
        return None
    left, right = operands
    if left is None or right is None:
        return None
    operations = 1 + sum(operand.operations for operand in operands if isinstance(operand, Arithmetic))
    return Arithmetic(name, left, right, operations) if operations <= _MOST_OPERATIONS else None


def evaluate(term: Term, inputs: Inputs) -> float | None:
    """A finite number, or None if the launch lacks an input or the term has no value for it."""
    value = _value(term, inputs)
    return value if value is not None and math.isfinite(value) else None


def _value(term: Term, inputs: Inputs) -> float | None:
    match term:
        case Number():
            return term.value
        case Argument():
            return inputs.integers.get(term.path)
        case ProgramId() if term.axis < len(inputs.grid):
            return (inputs.grid[term.axis] - 1) / 2  # the average program
        case ProgramCount() if term.axis < len(inputs.grid):
            return float(inputs.grid[term.axis])
        case Arithmetic():
            left, right = evaluate(term.left, inputs), evaluate(term.right, inputs)
            if left is None or right is None or (right == 0 and term.name in _DIVISIONS):
                return None
            return _ARITHMETIC[term.name](left, right)
    return None
