"""Runs a kernel's address arithmetic for single elements of a launch, to catch a 32-bit value in the act of wrapping.

Ranges would cover every element, but they overestimate terms that depend on each other, and so raise false alarms.
"""

import re
from collections import defaultdict
from itertools import product
from typing import NamedTuple

from tpreport.analysis.accesses import action_of, buffer_address, entry_names
from tpreport.analysis.argument_paths import by_parameter
from tpreport.analysis.integers import Element, combined, compute, either
from tpreport.ir.locations import Listing
from tpreport.ir.mlir import Op
from tpreport.model import Call, Parameter, Scalar

_AXES = "xyz"
_RANGE = re.compile(r"end = (\d{1,18}) : i32, start = (\d{1,18})")
_BLOCK = re.compile(r"\^bb\d+")
_ARGUMENT = re.compile(r"%[\w.$-]+")
_UNKNOWN = Element()


class _Corner(NamedTuple):
    """The first or last program, element of each block, and turn of each loop."""

    program: tuple[int | None, ...]
    last_element: bool
    last_turn: bool


class _Step(NamedTuple):
    size: Element
    location: int


class Address(NamedTuple):
    line: int  # of the access
    offset: Element


def corner_addresses(listing: Listing, ops: list[Op], parameters: list[Parameter], call: Call) -> list[Address]:
    """The addresses at the corners of a launch, but for those that a mask or a branch is known to skip."""
    grid: tuple[int | None, ...] = (None,) * len(_AXES)
    if call.grid is not None:
        if 0 in call.grid:
            return []
        grid = (*call.grid, 1, 1, 1)[: len(_AXES)]
    ends = [[None] if size is None else sorted({size - 1, 0}, reverse=True) for size in grid]
    kernel = _Kernel(listing, ops)
    arguments = _arguments(ops, parameters, call)
    found = []
    for program, last_element, last_turn in product(product(*ends), (False, True), (True, False)):
        walk = _Walk(kernel, grid, _Corner(program, last_element, last_turn), dict(arguments))
        walk.run(kernel.body)
        found += walk.addresses
    return found


def _arguments(ops: list[Op], parameters: list[Parameter], call: Call) -> dict[str, Element]:
    passed = by_parameter(call)
    types = {parameter.name: parameter.type for parameter in parameters}
    elements = {}
    for value, name in entry_names(ops, parameters).items():
        kind = types.get(name, "")
        argument = passed[name].value if name in passed else None
        number = argument.value if isinstance(argument, Scalar) else None
        if kind.startswith("*"):
            elements[value] = Element(0)
        elif kind in ("i32", "u32", "i64", "u64", "i1", "u1"):
            elements[value] = Element(int(number) if isinstance(number, int) else None, int(kind[1:]))
    return elements


class _Kernel:
    """The operations as a tree."""

    def __init__(self, listing: Listing, ops: list[Op]) -> None:
        self.inside: dict[int, list[Op]] = defaultdict(list)  # by the line of the operation around them
        for op in ops:
            if op.parents:
                self.inside[op.parents[-1].line].append(op)
        entry = next((op for op in ops if op.is_entry), None)
        self.body = self.inside[entry.line] if entry else []
        self.lines = listing.lines

    def next_line(self, start: str, after: Op, before: int) -> int:
        """The first line that starts like this at the depth of `after`, or else `before`."""
        indent = self.lines[after.line].partition(after.result or after.name)[0]
        return next((at for at in range(after.line + 1, before) if self.lines[at].startswith(indent + start)), before)

    def block_line(self, label: str) -> int:
        starts = (f"{label}:", f"{label}(")
        return next((at for at, line in enumerate(self.lines) if line.lstrip().startswith(starts)), 0)


class _Walk:
    def __init__(
        self, kernel: _Kernel, grid: tuple[int | None, ...], corner: _Corner, values: dict[str, Element]
    ) -> None:
        self._kernel = kernel
        self._grid = grid
        self._corner = corner
        self._values = values
        self.addresses: list[Address] = []

    def run(self, ops: list[Op]) -> list[Element]:
        """Returns what the region yields."""
        resume_at = 0
        both_ways = False  # after a jump that depends on data, a return ends only one of the ways
        for op in ops:
            if op.line < resume_at:
                continue
            inputs = [self._values.get(name, _UNKNOWN) for name in op.operands]
            if op.name == "scf.yield":
                return inputs
            if op.name == "tt.return" and not both_ways:
                break
            if op.name in ("cf.br", "cf.cond_br"):
                resume_at = self._jump(op, inputs)
                both_ways = both_ways or not resume_at
                continue
            results = self._results(op, inputs)
            for index, name in enumerate(op.results):
                self._values[name] = results[index] if index < len(results) else _UNKNOWN
        return []

    def _jump(self, op: Op, inputs: list[Element]) -> int:
        """The line to go on at, or 0 if that is not known."""
        labels = _BLOCK.findall(op.text)
        if len(labels) == 1:
            return self._kernel.block_line(labels[0])
        if len(labels) == 2 and inputs and inputs[0].held is not None:
            return self._kernel.block_line(labels[0] if inputs[0].held else labels[1])
        return 0

    def _results(self, op: Op, inputs: list[Element]) -> list[Element]:
        if op.name == "scf.if" and inputs:
            return self._branch(op, inputs[0])
        if op.is_loop:
            return self._loop(op, inputs)
        if action_of(op):
            self._access(op, inputs)
            return [Element(bits=op.integer_bits or 64)]
        return [self._source(op) or compute(op, inputs)]

    def _source(self, op: Op) -> Element | None:
        if op.name == "arith.constant":
            return Element(op.constant, op.integer_bits or 1)
        if op.name == "tt.make_range" and (bounds := _RANGE.search(op.text)):
            end, start = map(int, bounds.groups())
            return Element(end - 1 if self._corner.last_element else start, 32)
        if op.name in ("tt.get_program_id", "tt.get_num_programs"):
            numbers = self._corner.program if op.name == "tt.get_program_id" else self._grid
            return Element(dict(zip(_AXES, numbers)).get(op.text[1:2]), 32)
        return None

    def _access(self, op: Op, inputs: list[Element]) -> None:
        masked_off = any(element.bits == 1 and element.held == 0 for element in inputs)
        if masked_off or not inputs:
            return
        offset = inputs[0]
        if address := buffer_address(op):  # only the base can wrap: the offsets are proven to fit
            offset = self._values.get(address[0], _UNKNOWN)
        self.addresses.append(Address(op.line, offset))

    def _branch(self, op: Op, condition: Element) -> list[Element]:
        inside = self._kernel.inside[op.line]
        middle = self._kernel.next_line("} else", op, op.end)
        taken = [inner for inner in inside if inner.line < middle]
        otherwise = [inner for inner in inside if inner.line > middle]
        if condition.held is None:
            return list(map(either, self.run(taken), self.run(otherwise)))
        return self.run(taken if condition.held else otherwise)

    def _loop(self, op: Op, inputs: list[Element]) -> list[Element]:
        starts = {inner: self._values.get(outer, _UNKNOWN) for inner, outer in op.carried.items()}
        turns = _turns(op, inputs)
        if turns == 0:
            return list(starts.values())[1:]
        steps = self._steps(op, inputs)
        if self._corner.last_turn:
            self._values |= _advanced(starts, steps, None if turns is None else turns - 1)
        else:
            self._values |= starts
        if op.name == "scf.while":  # its body names the carried values anew
            for line in self._kernel.lines[op.line + 1 : op.end]:
                if line.lstrip().startswith("^bb"):
                    self._values |= dict.fromkeys(_ARGUMENT.findall(line), _UNKNOWN)
        self.run(self._kernel.inside[op.line])
        return list(_advanced(starts, steps, turns).values())[1:] if op.name == "scf.for" else []

    def _steps(self, loop: Op, inputs: list[Element]) -> dict[str, _Step]:
        """Of the counter, and of each carried value to which every turn adds the same."""
        inside = self._kernel.inside[loop.line]
        if loop.name != "scf.for" or not inside or not loop.carried or len(inputs) < 4:
            return {}
        counter, *carried = loop.carried
        steps = {counter: _Step(inputs[3], loop.location)}
        makers = {name: op for op in inside for name in op.results}
        for name, yielded in zip(carried, inside[-1].operands):
            maker = makers.get(yielded)
            if maker is None or maker.name not in ("arith.addi", "tt.addptr"):
                continue
            others = [operand for operand in maker.operands if operand != name]
            if len(others) == 1 and others[0] not in makers and others[0] not in loop.carried:
                steps[name] = _Step(self._values.get(others[0], _UNKNOWN), maker.location)
        return steps


def _turns(loop: Op, inputs: list[Element]) -> int | None:
    """From `scf.for %counter = %start to %stop step %step`."""
    if loop.name != "scf.for" or len(inputs) < 4:
        return None
    start, stop, step = (element.held for element in inputs[1:4])
    if start is None or stop is None or step is None or step <= 0:
        return None
    return max(-((start - stop) // step), 0)


def _advanced(starts: dict[str, Element], steps: dict[str, _Step], turns: int | None) -> dict[str, Element]:
    """The carried values after so many turns."""
    values = {}
    for name, start in starts.items():
        step = steps.get(name)
        if step is None or turns is None or step.size.held is None:
            values[name] = Element(None, start.bits, start.wrap)
        else:
            distance = Element(step.size.held * turns, wrap=step.size.wrap if turns else None)
            values[name] = combined("arith.addi", start, distance, start.bits, step.location)
    return values
