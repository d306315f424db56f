"""Where TTGIR converts a tensor from one layout to another."""

import re

from msgspec import Struct

from tpreport.ir.mlir import Op

_LAYOUT = re.compile(r", #([\w.]+)")


class Conversion(Struct):
    line: int
    location: int
    source: str
    result: str
    elements: int
    in_loop: bool
    for_matrix: bool  # feeds a matrix instruction, which needs its own layout


def conversions(ops: list[Op]) -> list[Conversion]:
    return [_conversion(op) for op in ops if op.name == "ttg.convert_layout"]


def _conversion(op: Op) -> Conversion:
    source, _, result = op.text.partition("->")
    return Conversion(
        line=op.line,
        location=op.location,
        source=_layout(source),
        result=_layout(result),
        elements=op.elements(),
        in_loop=bool(op.loops),
        for_matrix="dot_op" in result,
    )


def _layout(tensor_type: str) -> str:
    match = _LAYOUT.search(tensor_type)
    return match[1] if match else "?"
