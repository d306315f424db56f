"""Global memory operations in Triton's IR, each traced back to its argument and its address pattern."""

import re
from enum import IntEnum
from typing import NamedTuple

from msgspec import Struct

from tpreport.ir.mlir import Op
from tpreport.model import Parameter

_ACTIONS = {
    "tt.load": "load",
    "tt.store": "store",
    "tt.atomic_rmw": "atomic",
    "tt.atomic_cas": "atomic",
    "ttg.async_copy_global_to_local": "load",
    "tt.descriptor_load": "load",
    "tt.descriptor_gather": "load",
    "tt.descriptor_store": "store",
    "tt.descriptor_scatter": "store",
    "tt.descriptor_reduce": "atomic",
    "ttng.async_tma_copy_global_to_local": "load",
    "ttng.async_tma_copy_local_to_global": "store",
}
_BUFFER = re.compile(r"amdg(?:pu)?\.buffer_(load|store|atomic)")
_KEEPS_PATTERN = {
    "tt.splat",
    "tt.broadcast",
    "tt.expand_dims",
    "tt.reshape",
    "tt.trans",
    "tt.bitcast",
    "ttg.convert_layout",
    "arith.extsi",
    "arith.extui",
    "arith.trunci",
    "arith.remsi",
    "arith.remui",
    "arith.addi",
    "arith.subi",
    "tt.addptr",
}
_SCALES = ("arith.muli", "arith.shli")
_CARRIED = re.compile(r"(%[\w.$-]+) = (%[\w.$#-]+)")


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


_UNTRACED = _Flow()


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
    if op.name.startswith("amdg") and (buffer := _BUFFER.match(op.name)):
        return buffer[1]
    return _ACTIONS.get(op.name)


def entry_names(ops: list[Op], parameters: list[Parameter]) -> dict[str, str]:
    """The parameter behind each value in the entry function's header."""
    entry = next((op for op in ops if op.name == "tt.func" and op.text.startswith(" public")), None)
    names: list[str] = []
    for parameter in parameters:
        if parameter.type != "constexpr":
            names += [parameter.name] + [""] * _hidden_values(parameter)
    values = entry.operands if entry else []
    return dict(zip(values, names)) if len(values) == len(names) else {}


def _hidden_values(parameter: Parameter) -> int:
    """A descriptor, spelt like `tensordesc<fp16[64, 32]>`, brings a size and a stride for each dimension."""
    if "tensordesc" not in parameter.type:
        return 0
    dimensions = parameter.type.partition("]")[0].count(",") + 1
    return 2 * dimensions


def accesses(ops: list[Op], parameters: list[Parameter]) -> list[Access]:
    pointers = {parameter.name for parameter in parameters if parameter.type.startswith(("*", "tensordesc"))}
    names = entry_names(ops, parameters)
    flows = {value: _Flow(roots=frozenset([name])) for value, name in names.items() if name in pointers}
    found = []
    for op in ops:
        if op.name == "arith.constant":
            flows.pop(op.result, None)
        elif op.is_loop:
            _carry_through(op, flows)
        elif action := action_of(op):
            found.append(_access(op, action, [flows.get(value, _UNTRACED) for value in op.operands]))
            flows[op.result] = _Flow(Pattern.IRREGULAR if "tensor<" in op.text else Pattern.UNIFORM)
        elif op.result:
            flows[op.result] = _derive(op, [flows.get(value, _UNTRACED) for value in op.operands])
    return found


def _carry_through(loop: Op, flows: dict[str, _Flow]) -> None:
    """A value that a loop carries flows, inside the loop and after it, as it did before."""
    carried = {inner: flows.get(outer, _UNTRACED) for inner, outer in _CARRIED.findall(loop.text)}
    flows.update(carried)
    results = list(carried.values())
    if loop.name == "scf.for":
        results = results[1:]  # the first is the counter
    name = loop.result.partition(":")[0]
    if len(results) == 1:
        flows[name] = results[0]
    else:
        flows.update({f"{name}#{index}": flow for index, flow in enumerate(results)})


def _derive(op: Op, inputs: list[_Flow]) -> _Flow:
    if op.name == "tt.make_range":
        return _Flow(Pattern.CONTIGUOUS)
    if not inputs:
        return _UNTRACED
    flow = inputs[0]
    for other in inputs[1:]:
        flow = _Flow(max(flow.pattern, other.pattern), flow.roots | other.roots, flow.wide or other.wide)
    if op.name == "tt.addptr" and _has_wide_offset(op):
        return flow._replace(wide=True)
    if op.name in _KEEPS_PATTERN or flow.pattern == Pattern.UNIFORM:
        return flow
    scaled = op.name in _SCALES and all(other.pattern != Pattern.IRREGULAR for other in inputs)
    return flow._replace(pattern=Pattern.STRIDED if scaled else Pattern.IRREGULAR)


def _has_wide_offset(addptr: Op) -> bool:
    """The offset's type follows the pointer's."""
    from_pointee = addptr.text.rpartition("!tt.ptr<")[2]
    return "i64" in from_pointee.partition(">")[2]


def _access(op: Op, action: str, inputs: list[_Flow]) -> Access:
    inputs = inputs or [_UNTRACED]
    position = next((index for index, flow in enumerate(inputs) if flow.roots), 0)
    address = inputs[position]
    route = _route(op)
    pattern = address.pattern
    if route == "buffer":  # its offsets are the operand after its base
        pattern = max(flow.pattern for flow in inputs[position : position + 2])
    return Access(
        line=op.line,
        location=op.location,
        action=action,
        route=route,
        roots=address.roots,
        pattern=pattern,
        wide=address.wide,
        scalar=route == "global" and "tensor<" not in op.text,
        in_loop=bool(op.loops),
    )


def _route(op: Op) -> str:
    if "buffer" in op.name:
        return "buffer"
    if "desc" in op.name or "tma" in op.name:
        return "descriptor"
    return "global"
