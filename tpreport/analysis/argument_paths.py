"""Joins a launch's paths, such as `view.base`, to the signature's, such as `view[0]`.

A launch names fields and looks inside descriptors and wrappers. A signature counts positions and does not.
"""

from collections.abc import Iterator
from typing import NamedTuple

from tpreport.model import Call, Group, Value


class Part(NamedTuple):
    """An argument, or something inside one."""

    path: str  # as the launch spells it, and as the report shows it
    value: Value
    positions: tuple[str, ...]  # as a signature would spell the argument, and then each step down to this part


def parts(call: Call) -> Iterator[Part]:
    for name, value in call.arguments.items():
        yield from _with_contents(Part(name, value, (name,)))


def _with_contents(part: Part) -> Iterator[Part]:
    yield part
    if isinstance(part.value, Group):
        for index, (path, item) in enumerate(part.value.named(part.path)):
            position = f"{part.positions[-1]}[{index}]"
            yield from _with_contents(Part(path, item, (*part.positions, position)))


def by_parameter(call: Call) -> dict[str, Part]:
    """What the launch passed for each name in the signature."""
    return {part.positions[-1]: part for part in parts(call)}


def parameters_holding(path: str, call: Call) -> tuple[str, ...]:
    """The names under which the signature may know the tensor at this path of the launch."""
    return next((part.positions for part in parts(call) if part.path == path), (path,))
