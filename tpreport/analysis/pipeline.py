"""What the software pipeliner made of each loop, and where layouts are converted."""

import re
from collections import Counter

from msgspec import Struct

from tpreport.analysis.accesses import action_of
from tpreport.ir.mlir import Op

_STEPS = {
    "tt.dot": "matrix multiply", "tt.dot_scaled": "matrix multiply", "ttng.warp_group_dot": "matrix multiply",
    "ttng.tc_gen5_mma": "matrix multiply", "ttng.tc_gen5_mma_scaled": "matrix multiply",
    "ttg.local_load": "read shared memory", "ttg.local_store": "write shared memory",
    "ttg.async_wait": "wait for copies", "amdg.async_wait": "wait for copies", "ttng.wait_barrier": "wait at a barrier",
    "ttng.warp_group_dot_wait": "wait for the multiply", "ttg.convert_layout": "convert layout",
}  # fmt: skip


class Step(Struct):
    what: str
    location: int
    line: int  # the first, in TTGIR
    count: int


class Pipeline(Struct):
    line: int
    location: int
    prologue: list[Step]
    body: list[Step]
    epilogue: list[Step]


class Conversion(Struct):
    line: int
    location: int
    source: str
    result: str
    elements: int
    in_loop: bool
    for_matrix: bool  # feeds a matrix instruction, which needs its own layout


def pipelines(ops: list[Op]) -> list[Pipeline]:
    """Work was peeled off a loop if it stands before or after it yet comes from a line that the body has too."""
    working = [(op, what) for op in ops if (what := _step(op))]
    found = []
    for loop in (op for op in ops if op.is_loop):
        body = [(op, what) for op, what in working if loop.line < op.line < loop.end]
        lines = {op.location for op, _ in body} - {0} | {loop.location}
        outside = [(op, what) for op, what in working if op.location in lines and len(op.loops) == len(loop.loops)]
        before = [(op, what) for op, what in outside if op.line < loop.line]
        after = [(op, what) for op, what in outside if op.line > loop.end]
        if body:
            found.append(Pipeline(loop.line, loop.location, _group(before), _group(body), _group(after)))
    return found


def _step(op: Op) -> str | None:
    if action := action_of(op):
        return "start a copy to shared memory" if op.name.endswith("to_local") else action
    return _STEPS.get(op.name)


def _group(steps: list[tuple[Op, str]]) -> list[Step]:
    counts = Counter((what, op.location) for op, what in steps)
    lines = {(what, op.location): op.line for op, what in reversed(steps)}
    return [Step(what, location, lines[what, location], count) for (what, location), count in counts.items()]


def conversions(ops: list[Op]) -> list[Conversion]:
    found = []
    for op in ops:
        if op.name == "ttg.convert_layout":
            source, _, result = op.text.partition("->")
            layouts = [match[1] if (match := re.search(r", #([\w.]+)", side)) else "?" for side in (source, result)]
            found.append(
                Conversion(
                    op.line, op.location, layouts[0], layouts[1], op.elements(), bool(op.loops), "dot_op" in result
                )
            )
    return found
