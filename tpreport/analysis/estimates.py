"""Bytes and floating-point operations of a launch, estimated from TTIR and the launch's scalars."""

import math
import operator
import re
from collections.abc import Callable

from msgspec import Struct

from tpreport.analysis.accesses import action_of, entry_names
from tpreport.ir.mlir import Op
from tpreport.model import Call, Parameter, Scalar
from tpreport.model.values import Group, Value

_ARITHMETIC: dict[str, Callable[..., float]] = {
    "arith.addi": operator.add, "arith.subi": operator.sub, "arith.muli": operator.mul,
    "arith.divsi": operator.floordiv, "arith.divui": operator.floordiv, "arith.remsi": operator.mod,
    "arith.minsi": min, "arith.maxsi": max, "arith.extsi": float, "arith.extui": float, "arith.trunci": float,
    "arith.bitcast": float,
}  # fmt: skip
_FLOAT = re.compile(r"arith\.(add|sub|mul|div|max(num|imum)|min(num|imum))f|math\.|tt\.(extern_elementwise|precise_)")

Term = tuple["str | float | Term", ...]  # an operation and its operands; see `_evaluate`


class Cost(Struct):
    """Work per program, repeated by each of the loops around it."""

    loops: tuple[Term, ...]
    bytes: int = 0
    flops: int = 0


class Estimate(Struct, frozen=True):
    flops: float
    requested_bytes: float  # by all loads and stores, masks and caches ignored
    bytes: float  # the same, but no more than the tensors hold

    @property
    def intensity(self) -> float | None:
        return self.flops / self.bytes if self.bytes else None


def costs(ops: list[Op], parameters: list[Parameter]) -> list[Cost]:
    terms: dict[str, Term] = {value: ("argument", name) for value, name in entry_names(ops, parameters).items()}
    trips: dict[int, Term] = {}
    found: dict[tuple[int, ...], Cost] = {}
    for op in ops:
        scalar = "tensor<" not in op.text
        if op.is_loop:
            bounds = op.operands[1:4] if op.name == "scf.for" else []
            trips[op.line] = ("trips", *(terms.get(value, ("?",)) for value in bounds))
            terms.pop(next(iter(op.operands), ""), None)
        elif scalar and (term := _term(op, terms)):
            terms[op.result] = term
            continue
        terms.pop(op.result, None)
        size, flops = _work(op, scalar)
        if size or flops:
            loops = tuple(loop.line for loop in op.loops)
            cost = found.setdefault(loops, Cost(tuple(trips[line] for line in loops)))
            cost.bytes += size
            cost.flops += flops
    return list(found.values())


def _term(op: Op, terms: dict[str, Term]) -> Term | None:
    if op.name == "arith.constant" and (number := re.match(r" (-?\d+) : i", op.text)):
        return ("number", float(number[1]))
    if op.name in ("tt.get_program_id", "tt.get_num_programs"):
        return (op.name, float("xyz".index(op.text.split()[0])))
    if op.name in _ARITHMETIC:
        term: Term = (op.name, *(terms.get(value, ("?",)) for value in op.operands))
        return term if len(str(term)) < 2000 else None
    return None


def _work(op: Op, scalar: bool) -> tuple[int, int]:
    if op.name in ("tt.dot", "tt.dot_scaled"):
        tensors = op.tensors()
        return 0, 2 * math.prod(tensors[-1][0]) * tensors[0][0][-1]
    if action_of(op):
        tensors = op.tensors()
        return (math.prod(tensors[0][0]) * max(tensors[0][1] // 8, 1) if tensors else 0), 0
    return 0, op.elements() if not scalar and _FLOAT.match(op.name) else 0


def estimate(work: list[Cost], call: Call) -> Estimate | None:
    """None if a loop's length depends on data, or the launch was recorded without arguments."""
    if not work or call.grid is None or call.names is None:
        return None
    numbers = {
        path: float(value.text) for name, value in call.arguments.items() for path, value in _integers(name, value)
    }
    try:
        repeats = [math.prod(_evaluate(loop, numbers, call.grid) for loop in cost.loops) for cost in work]
    except (KeyError, ArithmeticError, TypeError, ValueError):
        return None
    programs = math.prod(call.grid)
    requested = programs * sum(cost.bytes * repeat for cost, repeat in zip(work, repeats))
    held = sum(min(tensor.bytes, tensor.span * tensor.item_bytes) for tensor in call.tensors().values())
    flops = programs * sum(cost.flops * repeat for cost, repeat in zip(work, repeats))
    return Estimate(flops, requested, min(requested, held or requested))


def _integers(name: str, value: Value) -> list[tuple[str, Scalar]]:
    if isinstance(value, Group):
        return [pair for path, item in value.named(name) for pair in _integers(path, item)]
    return [(name, value)] if isinstance(value, Scalar) and value.type == "int" else []


def _evaluate(term: Term, numbers: dict[str, float], grid: tuple[int, ...]) -> float:
    match term:
        case ("number", float(number)):
            return number
        case ("argument", str(name)):
            return numbers[name]
        case ("tt.get_program_id", float(axis)):
            return (grid[int(axis)] - 1) / 2  # the average program
        case ("tt.get_num_programs", float(axis)):
            return grid[int(axis)]
    operands = [_evaluate(operand, numbers, grid) for operand in term[1:]]  # type: ignore[arg-type]
    if term[0] == "trips":
        start, stop, step = operands
        return max(math.ceil((stop - start) / step), 0)
    return _ARITHMETIC[str(term[0])](*operands)
