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
_BASE_AND_OFFSETS = re.compile(r"(%[\w.$#-]+)\[(%[\w.$#-]+)")
_BLOCK_TYPE = re.compile(r"(?<!> : )tensor<")  # not that of a hint's value, `dense<16> : tensor<1xi32>`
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
_ALIGNMENT = 16  # the only multiple that Triton specialises arguments on
# Without hardware for it, a descriptor becomes a pointer, its sizes and strides twice, and flags that vary by version.
_LOWERED_DESCRIPTOR_FLAGS = (None, 0, 1, 2)

# What, besides an argument, can leave an address's alignment unknown. No parameter can have these names.
LOADED_INTEGER = "loaded integer"
LOADED_POINTER = "loaded pointer"


class Pattern(IntEnum):
    """How addresses run across a block. A sum has the highest pattern of its terms."""

    UNIFORM = 0
    STRIDED = 1
    IRREGULAR = 2
    CONTIGUOUS = 3


class _Flow(NamedTuple):
    pattern: Pattern = Pattern.UNIFORM
    roots: frozenset[str] = frozenset()
    unaligned: frozenset[str] = frozenset()
    round: bool = False  # a multiple of 16, so that its products are too
    is_mask: bool = False
    is_argument: bool = False  # itself, but for its shape and width


_UNTRACED = _Flow()


class Access(Struct):
    line: int
    location: int
    action: str
    route: str  # buffer, global or descriptor
    roots: frozenset[str]  # the arguments that the address may come from, as the signature spells them
    unaligned: frozenset[str]  # what feeds the address or the mask, and is not known to be a multiple of 16
    pattern: Pattern
    scalar: bool
    in_loop: bool


def action_of(op: Op) -> str | None:
    if op.name.startswith("amdg") and (buffer := _BUFFER.match(op.name)):
        return buffer[1]
    return _ACTIONS.get(op.name)


def entry_names(ops: list[Op], parameters: list[Parameter]) -> dict[str, str]:
    """The parameter behind each value in the entry function's header."""
    entry = next((op for op in ops if op.is_entry), None)
    values = entry.operands if entry else []
    for lowered in _LOWERED_DESCRIPTOR_FLAGS:
        names: list[str] = []
        for parameter in parameters:
            if parameter.type != "constexpr":
                names += [parameter.name] + [""] * _hidden_values(parameter, lowered)
        if len(names) == len(values):
            return dict(zip(values, names))
    return {}


def _hidden_values(parameter: Parameter, flags: int | None) -> int:
    """A descriptor, spelt like `tensordesc<fp16[64, 32]>`, brings a size and a stride for each dimension."""
    if "tensordesc" not in parameter.type:
        return 0
    dimensions = parameter.type.partition("]")[0].count(",") + 1
    return 2 * dimensions if flags is None else 4 * dimensions + flags


def accesses(ops: list[Op], parameters: list[Parameter]) -> list[Access]:
    by_name = {parameter.name: parameter for parameter in parameters}
    flows = {value: _of_parameter(by_name[name]) for value, name in entry_names(ops, parameters).items() if name}
    found = []
    turned: dict[str, frozenset[str]] = {}
    for op in ops:
        if op.name == "arith.constant":
            number = op.constant
            flows[op.result] = _Flow(round=number is not None and number % _ALIGNMENT == 0)
        elif op.is_loop:
            _carry_through(op, flows)
        elif op.name == "scf.if":
            for name in op.results:
                flows.pop(name, None)
        elif op.name == "scf.yield":
            _yield(op, flows, turned)
        elif action := action_of(op):
            found.append(_access(op, action, flows))
            pattern = Pattern.IRREGULAR if _BLOCK_TYPE.search(op.text) else Pattern.UNIFORM
            flows[op.result] = _hinted(op, _Flow(pattern, unaligned=frozenset([LOADED_INTEGER])))
        elif op.result:
            flows[op.result] = _hinted(op, _derive(op, [flows.get(value, _UNTRACED) for value in op.operands]))
    for access in found:
        access.unaligned = _with_later_turns(access.unaligned, turned)
    return found


def _of_parameter(parameter: Parameter) -> _Flow:
    itself = frozenset([parameter.name])
    flow = _Flow(roots=itself) if parameter.type.startswith(("*", "tensordesc")) else _UNTRACED
    if "tt.divisibility" in dict(parameter.attributes):
        return flow._replace(round=True)
    return flow._replace(unaligned=itself, is_argument=True)


def _hinted(op: Op, flow: _Flow) -> _Flow:
    """`tl.multiple_of` marks the operation that made a value, which is why it does nothing for an argument."""
    if "tt.divisibility" in op.text:
        return flow._replace(unaligned=frozenset(), round=True)
    return flow


def _carry_through(loop: Op, flows: dict[str, _Flow]) -> None:
    """A value that a loop carries flows, inside the loop and after it, as it did before."""
    carried = {inner: flows.get(outer, _UNTRACED) for inner, outer in loop.carried.items()}
    results = list(carried.values())
    if loop.name == "scf.for" and carried:
        counter = next(iter(carried))
        step = loop.operands[3:4]  # from `%counter = %start to %stop step %step`
        carried[counter] = _merged([carried[counter], *(flows.get(value, _UNTRACED) for value in step)])
        results = results[1:]
    for name, flow in carried.items():
        unaligned = flow.unaligned | {_later_turns(loop, name)}
        flows[name] = flow._replace(unaligned=unaligned, is_argument=False)
    flows.update(zip(loop.results, results))


def _later_turns(loop: Op, carried: str) -> str:
    """Stands for what a loop adds to a value, which is known only at the end of its body."""
    return f"{carried} at {loop.line}"


def _with_later_turns(unaligned: frozenset[str], turned: dict[str, frozenset[str]]) -> frozenset[str]:
    found = set(unaligned)
    pending = list(unaligned)
    while pending:
        added = turned.get(pending.pop(), frozenset()) - found
        found |= added
        pending += added
    return frozenset(name for name in found if not name.startswith("%"))


def _yield(op: Op, flows: dict[str, _Flow], turned: dict[str, frozenset[str]]) -> None:
    """The result of a branch or a loop may be any of the values that are yielded for it."""
    if not op.parents:
        return
    parent = op.parents[-1]
    if parent.name == "scf.for":
        carried = list(parent.carried)[1:]  # the first is the counter
        for name, value in zip(carried, op.operands):
            turned[_later_turns(parent, name)] = flows.get(value, _UNTRACED).unaligned
    for name, value in zip(parent.results, op.operands):
        flow = flows.get(value, _UNTRACED)
        flows[name] = _merged([flows.get(name, flow), flow])


def _merged(inputs: list[_Flow]) -> _Flow:
    flow = inputs[0]
    for other in inputs[1:]:
        flow = _Flow(
            max(flow.pattern, other.pattern),
            flow.roots | other.roots,
            flow.unaligned | other.unaligned,
            flow.round and other.round,
            flow.is_mask and other.is_mask,
        )
    return flow


def _derive(op: Op, inputs: list[_Flow]) -> _Flow:
    if op.name == "tt.make_range":
        return _Flow(Pattern.CONTIGUOUS)
    if not inputs:
        return _UNTRACED
    flow = _merged(inputs)
    if op.name == "tt.int_to_ptr" and not flow.roots:
        return flow._replace(unaligned=frozenset([LOADED_POINTER]), round=False)
    if op.name == "arith.cmpi":
        return _mask(flow, inputs)
    if op.name in _KEEPS_PATTERN:
        return flow
    if op.name == "arith.muli":
        flow = _product(flow, inputs)
    elif flow.round or flow.is_argument:
        flow = flow._replace(round=False, is_argument=False)
    if flow.pattern == Pattern.UNIFORM:
        return flow
    scaled = op.name in _SCALES and all(other.pattern != Pattern.IRREGULAR for other in inputs)
    return flow._replace(pattern=Pattern.STRIDED if scaled else Pattern.IRREGULAR)


def _product(flow: _Flow, factors: list[_Flow]) -> _Flow:
    """In `row * stride`, the alignment is the stride's to give, whatever the row was worked out from."""
    if any(factor.round for factor in factors):
        return flow._replace(unaligned=frozenset(), round=True)
    if arguments := [factor for factor in factors if factor.is_argument]:
        return flow._replace(unaligned=_merged(arguments).unaligned)
    return flow


def _mask(flow: _Flow, compared: list[_Flow]) -> _Flow:
    """A comparison of scalars masks all of a block or none, so their alignment does not matter."""
    if all(side.pattern == Pattern.UNIFORM for side in compared):
        return _Flow(is_mask=True)
    return _Flow(Pattern.IRREGULAR, unaligned=flow.unaligned, is_mask=True)


def buffer_address(op: Op) -> tuple[str, ...]:
    """The base and the offsets of a buffer operation. Empty for any other."""
    match = _BASE_AND_OFFSETS.search(op.text) if _route(op) == "buffer" else None
    return match.groups() if match else ()


def _access(op: Op, action: str, flows: dict[str, _Flow]) -> Access:
    inputs = [flows.get(value, _UNTRACED) for value in op.operands] or [_UNTRACED]
    route = _route(op)
    address = inputs[0]
    if route == "descriptor":
        address = next((flow for flow in inputs if flow.roots), address)
    elif values := buffer_address(op):
        address = _merged([flows.get(value, _UNTRACED) for value in values])
    masks = [flow.unaligned for flow in inputs if flow.is_mask]
    return Access(
        line=op.line,
        location=op.location,
        action=action,
        route=route,
        roots=address.roots,
        unaligned=address.unaligned.union(*masks),
        pattern=address.pattern,
        scalar=route == "global" and not _BLOCK_TYPE.search(op.text),
        in_loop=bool(op.loops),
    )


def _route(op: Op) -> str:
    if "buffer" in op.name:
        return "buffer"
    if "desc" in op.name or "tma" in op.name:
        return "descriptor"
    return "global"
