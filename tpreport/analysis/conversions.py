"""Where TTGIR converts a tensor from one layout to another."""

import re

from msgspec import Struct

from tpreport.analysis.accesses import action_of
from tpreport.ir.mlir import Op

_LAYOUT = re.compile(r", #([\w.]+)")
_BLOCKED_LAYOUT = re.compile(r"^#(\w+) = #ttg\.blocked<\{.*?\border = \[(\d+)", re.MULTILINE)
_MATRIX_OP = re.compile(r"\.(dot|warp_group_dot|tc_gen5_mma)")


class Loop(Struct):
    """What a loop does besides converting."""

    loads: int = 0  # of blocks with two or more dimensions
    stores: int = 0  # likewise, atomics included
    multiplies_matrices: bool = False
    has_inner_loop: bool = False


class Conversion(Struct):
    line: int
    location: int
    source: str
    result: str
    elements: int
    loop: Loop | None  # the innermost one around it
    conditional: bool  # under a branch inside that loop
    is_tile: bool  # has two or more dimensions longer than 1

    @property
    def in_loop(self) -> bool:
        return self.loop is not None


def conversions(ops: list[Op]) -> list[Conversion]:
    converting = [op for op in ops if op.name == "ttg.convert_layout"]
    loops = _loops(ops) if any(op.loops for op in converting) else {}
    return [_conversion(op, loops) for op in converting]


def transposing(found: list[Conversion], ttgir: str) -> list[Conversion]:
    """Those between two blocked layouts, as loads and stores have, whose threads run along different dimensions."""
    fastest_dimension = dict(_BLOCKED_LAYOUT.findall(ttgir))
    blocked = [one for one in found if one.source in fastest_dimension and one.result in fastest_dimension]
    return [one for one in blocked if one.is_tile and fastest_dimension[one.source] != fastest_dimension[one.result]]


def _conversion(op: Op, loops: dict[int, Loop]) -> Conversion:
    source_type, _, result_type = op.text.partition("->")
    loop = loops[op.loops[-1].line] if op.loops else None
    return Conversion(
        line=op.line,
        location=op.location,
        source=_layout(source_type),
        result=_layout(result_type),
        elements=op.elements(),
        loop=loop,
        conditional=loop is not None and not op.parents[-1].is_loop,
        is_tile=_handles_tiles(op),
    )


def _layout(tensor_type: str) -> str:
    match = _LAYOUT.search(tensor_type)
    return match[1] if match else "?"


def _handles_tiles(op: Op) -> bool:
    """As against scalars, rows and columns."""
    return any(sum(size > 1 for size in tensor.shape) >= 2 for tensor in op.tensors())


def _loops(ops: list[Op]) -> dict[int, Loop]:
    """By the line on which each starts."""
    loops = {op.line: Loop() for op in ops if op.is_loop}
    for op in ops:
        if not op.loops:
            continue
        loop = loops[op.loops[-1].line]
        if op.is_loop:
            loop.has_inner_loop = True
        elif _MATRIX_OP.search(op.name):
            loop.multiplies_matrices = True
        elif (action := action_of(op)) and _handles_tiles(op):
            if action == "load":
                loop.loads += 1
            else:
                loop.stores += 1
    return loops
