"""Bytes and floating-point operations of a launch, estimated from TTIR and the launch's scalars."""

import math
import re
from typing import NamedTuple

from msgspec import Struct

from tpreport.analysis.accesses import action_of, entry_names
from tpreport.analysis.argument_paths import by_parameter
from tpreport.analysis.terms import Argument, Inputs, Term, evaluate, term_of
from tpreport.errors import Malformed
from tpreport.ir.mlir import Op
from tpreport.model import Call, Parameter, Scalar

_FLOAT = re.compile(r"arith\.(add|sub|mul|div|max(num|imum)|min(num|imum))f|math\.|tt\.(extern_elementwise|precise_)")
_MOST_WORK = 10**30  # bytes or operations; no launch that ends does more


class Bounds(NamedTuple):
    start: Term
    stop: Term
    step: Term


class Cost(Struct):
    """Work per program, repeated by each of the loops around it."""

    loops: tuple[Bounds | None, ...]  # None for one whose length depends on data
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
    terms: dict[str, Term] = {value: Argument(name) for value, name in entry_names(ops, parameters).items()}
    bounds: dict[int, Bounds | None] = {}  # by the loop's line
    found: dict[tuple[int, ...], Cost] = {}  # by the lines of the loops around
    for op in ops:
        scalar = "tensor<" not in op.text
        if op.is_loop:
            bounds[op.line] = _bounds(op, terms)
            if operands := op.operands:  # the counter, whose name an earlier region may have used
                terms.pop(operands[0], None)
        elif scalar and (term := term_of(op, terms)):
            terms[op.result] = term
            continue
        terms.pop(op.result, None)
        size = _bytes(op)
        flops = _flops(op, scalar)
        if size or flops:
            lines = tuple(loop.line for loop in op.loops)
            cost = found.setdefault(lines, Cost(tuple(bounds[line] for line in lines)))
            cost.bytes += size
            cost.flops += flops
    return list(found.values())


def _bounds(loop: Op, terms: dict[str, Term]) -> Bounds | None:
    """From `scf.for %counter = %start to %stop step %step`."""
    known = [terms[value] for value in loop.operands[1:4] if value in terms]
    if loop.name == "scf.for" and len(known) == len(Bounds._fields):
        return Bounds(*known)
    return None


def _bytes(op: Op) -> int:
    if action_of(op) and (tensors := op.tensors()):
        return tensors[0].bytes
    return 0


def _flops(op: Op, scalar: bool) -> int:
    if op.name in ("tt.dot", "tt.dot_scaled"):
        return _dot_flops(op)
    if not scalar and _FLOAT.match(op.name):
        return op.elements()
    return 0


def _dot_flops(op: Op) -> int:
    """Each value on the left is multiplied and added once for each column of the result."""
    tensors = op.tensors()
    if not tensors:
        raise Malformed("a matrix multiply has no tensor types")
    left, result = tensors[0], tensors[-1]
    values_per_element = 2 if "lhs = e2m1" in op.text else 1  # 4-bit floats come two to a byte
    return 2 * left.elements * values_per_element * result.shape[-1]


def estimate(work: list[Cost], call: Call) -> Estimate | None:
    """None if a loop's length depends on data, or the launch was recorded without arguments."""
    if not work or call.grid is None or call.names is None:
        return None
    inputs = Inputs(_integers(call), call.grid)
    flops = requested = 0
    for cost in work:
        repeats = math.prod(call.grid)
        for bounds in cost.loops:
            trips = _trips(bounds, inputs)
            if trips is None:
                return None
            repeats *= trips
        flops += cost.flops * repeats
        requested += cost.bytes * repeats
    if not (0 <= flops <= _MOST_WORK and 0 <= requested <= _MOST_WORK):
        return None
    held = sum(min(tensor.bytes, tensor.span * tensor.item_bytes) for tensor in call.tensors().values())
    return Estimate(flops, requested, min(requested, held) if held > 0 else requested)


def _integers(call: Call) -> dict[str, float]:
    """Under the names that the signature has for them."""
    values = {name: part.value for name, part in by_parameter(call).items()}
    return {name: float(one.text) for name, one in values.items() if isinstance(one, Scalar) and one.type == "int"}


def _trips(bounds: Bounds | None, inputs: Inputs) -> int | None:
    if bounds is None:
        return None
    start, stop, step = (evaluate(term, inputs) for term in bounds)
    if start is None or stop is None or not step:
        return None
    trips = (stop - start) / step
    return max(math.ceil(trips), 0) if math.isfinite(trips) else None
