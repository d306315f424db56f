"""Works out a kernel's parameters. tritonparse records no signature, so the types come from the IR's entry function."""

import re
from collections import deque
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tpreport.logs import compiled
from tpreport.model import Parameter, Value
from tpreport.model.dtypes import BY_MLIR

_ENTRY = re.compile(r"tt\.func public @[^(\n]*\((.*)")
_ARGUMENT = re.compile(r'%[\w.$-]+: (!tt\.\w+<[^ ]*|\w+)[^%]*?(?:loc\("([^"]*)"\([^%]*)?(?=%|$)')
_DESCRIPTOR = re.compile(r"tensordesc<(?:tensor<)?(?P<block>(?:\d+x)+)[su]?(?P<element>\w+)")


class _Argument(NamedTuple):
    """One that is passed at run time."""

    label: str  # the IR's name for it, if it has one: `x`, or `pair.0` for an item of a tuple
    type: str


def parameters(
    names: list[str],
    constants: Mapping[compiled.Path, Value],
    attributes: Mapping[compiled.Path, Iterable[tuple[str, int]]],
    mlir: str,
) -> tuple[Parameter, ...]:
    arguments = deque(_entry_arguments(mlir))
    if not names:  # without the source, positions in the IR cannot be matched to the specialisation's
        return tuple(Parameter(one.label or f"arg{index}", one.type) for index, one in enumerate(arguments))
    types: dict[str, str | list[str]] = {}
    for index, name in enumerate(names):
        if (index,) in constants or not arguments:
            continue
        fixed = _items_of(index, constants)
        specialised = fixed | _items_of(index, attributes)
        item_label = re.compile(rf"{re.escape(name)}(\.\d+)*")
        labelled = sum(1 for one in arguments if item_label.fullmatch(one.label))
        if specialised or labelled > 1:
            length = max(max(specialised, default=0) + 1, labelled + len(fixed))
            types[name] = _take_items(arguments, length, fixed)
        else:
            types[name] = arguments.popleft().type
    return compiled.parameters(names, types, constants, attributes)


def _items_of(parameter: int, paths: Iterable[compiled.Path]) -> set[int]:
    """The positions within a tuple parameter that these paths name."""
    return {path[1] for path in paths if len(path) == 2 and path[0] == parameter}


def _take_items(arguments: deque[_Argument], length: int, fixed: set[int]) -> list[str]:
    """The types of a tuple's items. Those that are not `fixed` at compile time each use up an argument."""
    types = []
    for position in range(min(length, len(arguments) + len(fixed))):
        if position in fixed or not arguments:
            types.append("constexpr")
        else:
            types.append(arguments.popleft().type)
    return types


def _entry_arguments(mlir: str) -> list[_Argument]:
    entry = _ENTRY.search(mlir)
    if not entry:
        return []
    arguments = []
    hidden = 0
    for kind, label in _ARGUMENT.findall(entry[1]):
        if hidden:  # a descriptor's shape and strides follow it
            hidden -= 1
        elif descriptor := _DESCRIPTOR.search(kind):
            block = descriptor["block"].removesuffix("x").split("x")
            hidden = 2 * len(block)
            arguments.append(_Argument(label, f"tensordesc<{_element(descriptor['element'])}[{', '.join(block)}]>"))
        elif pointer := re.match(r"!tt\.ptr<(\w+)", kind):
            arguments.append(_Argument(label, "*" + _element(pointer[1])))
        else:
            arguments.append(_Argument(label, _element(kind)))
    return arguments


def _element(mlir: str) -> str:
    return BY_MLIR[mlir].triton if mlir in BY_MLIR else "?"
