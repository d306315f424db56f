"""What the software pipeliner made of each loop."""

from typing import NamedTuple

from msgspec import Struct

from tpreport.analysis.accesses import action_of
from tpreport.ir.mlir import Op

_STEPS = {
    "tt.dot": "matrix multiply",
    "tt.dot_scaled": "matrix multiply",
    "ttng.warp_group_dot": "matrix multiply",
    "ttng.tc_gen5_mma": "matrix multiply",
    "ttng.tc_gen5_mma_scaled": "matrix multiply",
    "ttg.local_load": "read shared memory",
    "ttg.local_store": "write shared memory",
    "ttg.async_wait": "wait for copies",
    "amdg.async_wait": "wait for copies",
    "ttng.wait_barrier": "wait at a barrier",
    "ttng.warp_group_dot_wait": "wait for the multiply",
    "ttg.convert_layout": "convert layout",
}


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


class _Work(NamedTuple):
    op: Op
    what: str


def pipelines(ops: list[Op]) -> list[Pipeline]:
    """Work was peeled off a loop if it stands before or after it yet comes from a line that the body has too."""
    all_work = [_Work(op, what) for op in ops if (what := _what(op))]
    found = []
    for loop in (op for op in ops if op.is_loop):
        body = [work for work in all_work if loop.line < work.op.line < loop.end]
        if not body:
            continue
        locations = {work.op.location for work in body if work.op.location} | {loop.location}
        depth = len(loop.loops)
        peeled = [work for work in all_work if work.op.location in locations and len(work.op.loops) == depth]
        before = [work for work in peeled if work.op.line < loop.line]
        after = [work for work in peeled if work.op.line > loop.end]
        found.append(Pipeline(loop.line, loop.location, _steps(before), _steps(body), _steps(after)))
    return found


def _what(op: Op) -> str | None:
    if action := action_of(op):
        return "start a copy to shared memory" if op.name.endswith("to_local") else action
    return _STEPS.get(op.name)


def _steps(all_work: list[_Work]) -> list[Step]:
    """Work of one kind from one line of Python is one step."""
    steps: dict[tuple[str, int], Step] = {}
    for op, what in all_work:
        step = steps.setdefault((what, op.location), Step(what, op.location, op.line, count=0))
        step.count += 1
    return list(steps.values())
