"""Global memory operations in Triton's IR, each traced back to its argument and its address pattern."""

import re
from enum import IntEnum
from typing import NamedTuple

from msgspec import Struct

from tpreport.ir.mlir import Op
from tpreport.model import Parameter

_ACTIONS = {
    "tt.load": "load", "tt.store": "store", "tt.atomic_rmw": "atomic", "tt.atomic_cas": "atomic",
    "ttg.async_copy_global_to_local": "load", "tt.descriptor_load": "load", "tt.descriptor_gather": "load",
    "tt.descriptor_store": "store", "tt.descriptor_scatter": "store", "tt.descriptor_reduce": "atomic",
    "ttng.async_tma_copy_global_to_local": "load", "ttng.async_tma_copy_local_to_global": "store",
}  # fmt: skip
_BUFFER = re.compile(r"amdg(?:pu)?\.buffer_(load|store|atomic)")
_KEEPS_PATTERN = {
    "tt.splat", "tt.broadcast", "tt.expand_dims", "tt.reshape", "tt.trans", "tt.bitcast", "ttg.convert_layout",
    "arith.extsi", "arith.extui", "arith.trunci", "arith.remsi", "arith.remui", "arith.addi", "arith.subi", "tt.addptr",
}  # fmt: skip


class Pattern(IntEnum):
    """How addresses run across a block. A sum has the highest pattern of its terms."""

    UNIFORM = 0
    STRIDED = 1
    IRREGULAR = 2
    CONTIGUOUS = 3


class _Flow(NamedTuple):
    pattern: Pattern = Pattern.UNIFORM
    roots: frozenset[str] = frozenset()
    wide: bool = False  # a 64-bit offset was added


class Access(Struct):
    line: int
    location: int
    action: str
    route: str  # buffer, global or descriptor
    roots: frozenset[str]  # the arguments that the address may come from
    pattern: Pattern
    wide: bool
    scalar: bool
    in_loop: bool


def action_of(op: Op) -> str | None:
    buffer = _BUFFER.match(op.name) if op.name.startswith("amdg") else None
    return buffer[1] if buffer else _ACTIONS.get(op.name)


def entry_names(ops: list[Op], parameters: list[Parameter]) -> dict[str, str]:
    """The parameter behind each value in the entry function's header."""
    entry = next((op for op in ops if op.name == "tt.func" and op.text.startswith(" public")), None)
    names: list[str] = []
    for parameter in parameters:
        if parameter.type != "constexpr":
            hidden = 2 * (parameter.type.partition("]")[0].count(",") + 1) if "tensordesc" in parameter.type else 0
            names += [parameter.name] + [""] * hidden
    values = entry.operands if entry else []
    return dict(zip(values, names)) if len(values) == len(names) else {}


def accesses(ops: list[Op], parameters: list[Parameter]) -> list[Access]:
    pointers = {parameter.name for parameter in parameters if parameter.type.startswith(("*", "tensordesc"))}
    names = entry_names(ops, parameters)
    flows = {value: _Flow(roots=frozenset([name])) for value, name in names.items() if name in pointers}
    found, nothing = [], _Flow()
    for op in ops:
        if op.name == "arith.constant":
            flows.pop(op.result, None)
        elif op.is_loop:
            carried = [
                (inner, flows.get(outer, nothing))
                for inner, outer in re.findall(r"(%[\w.$-]+) = (%[\w.$#-]+)", op.text)
            ]
            flows.update(carried)
            results = carried[op.name == "scf.for" :]
            name = op.result.partition(":")[0]
            flows.update((f"{name}#{at}" if len(results) > 1 else name, flow) for at, (_, flow) in enumerate(results))
        elif action := action_of(op):
            found.append(_access(op, action, [flows.get(value, nothing) for value in op.operands]))
            flows[op.result] = _Flow(Pattern.IRREGULAR if "tensor<" in op.text else Pattern.UNIFORM)
        elif op.result:
            flows[op.result] = _derive(op, [flows.get(value, nothing) for value in op.operands])
    return found


def _derive(op: Op, inputs: list[_Flow]) -> _Flow:
    if op.name == "tt.make_range":
        return _Flow(Pattern.CONTIGUOUS)
    if not inputs:
        return _Flow()
    flow = inputs[0]
    for other in inputs[1:]:
        flow = _Flow(max(flow.pattern, other.pattern), flow.roots | other.roots, flow.wide or other.wide)
    if op.name == "tt.addptr":
        return flow._replace(wide=True) if "i64" in op.text.rpartition("!tt.ptr<")[2].partition(">")[2] else flow
    if op.name in _KEEPS_PATTERN or flow.pattern == Pattern.UNIFORM:
        return flow
    scaled = op.name in ("arith.muli", "arith.shli") and all(other.pattern != Pattern.IRREGULAR for other in inputs)
    return flow._replace(pattern=Pattern.STRIDED if scaled else Pattern.IRREGULAR)


def _access(op: Op, action: str, inputs: list[_Flow]) -> Access:
    at = next((index for index, flow in enumerate(inputs) if flow.roots), 0)
    address = inputs[at] if inputs else _Flow()
    route = "buffer" if "buffer" in op.name else "descriptor" if "desc" in op.name or "tma" in op.name else "global"
    pattern = max(flow.pattern for flow in inputs[at : at + 2]) if route == "buffer" and inputs else address.pattern
    scalar = "tensor<" not in op.text and route == "global"
    return Access(op.line, op.location, action, route, address.roots, pattern, address.wide, scalar, bool(op.loops))
