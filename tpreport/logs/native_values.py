"""Validates the arguments and constants of tpreport's own records, and builds their values."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msgspec import convert

from tpreport import log_format as log
from tpreport.errors import Malformed
from tpreport.logs.harvest import DEEPEST_VALUE
from tpreport.model import Definition, Group, Scalar, Tensor, Value

LARGEST_COUNT = (1 << 62) - 1

_DEEPEST_JSON = 2 * DEEPEST_VALUE
_LARGEST_ITEM_BYTES = 1024

type Numbers = tuple[Any, ...]
type Builder = Callable[[Numbers], Value]  # makes one argument from all the numbers of a launch


class Forms:
    """A call's forms, validated once, so that each launch has only to fill in its numbers."""

    def __init__(self, forms: Iterable[str | tuple[Any, ...]], arguments: int) -> None:
        self._count = log.GRID_NUMBERS  # how many numbers are spoken for
        remaining = iter(forms)
        self._builders = [self._builder(remaining, depth=0) for _ in range(arguments)]

    def fill(self, listed: list[int | str]) -> tuple[tuple[int, ...], tuple[Value, ...]]:
        """A launch's grid and arguments."""
        if len(listed) != self._count:
            raise Malformed(f"the launch has {len(listed)} numbers where its call takes {self._count}")
        numbers: Numbers = tuple(listed)
        grid = numbers[: log.GRID_NUMBERS]
        _check_whole(grid)
        return grid, tuple([build(numbers) for build in self._builders])

    def _builder(self, forms: Iterator[str | tuple[Any, ...]], depth: int) -> Builder:
        """For the next argument: its form says how many numbers and further forms belong to it."""
        form = next(forms, None)
        if form is None:
            raise Malformed("the call has too few forms")
        _check_depth(depth)
        if form == "int" or form == "float":
            return self._scalar_builder(form)
        match _array_form(form):
            case log.TensorForm() as tensor:
                return self._tensor_builder(tensor)
            case log.GroupForm() as group:
                check_counts(group.size)
                return _group_builder(group, [self._builder(forms, depth + 1) for _ in range(group.size)])
            case log.ConstantForm(value=value):
                constant = to_value(value, depth)
                return lambda numbers: constant

    def _scalar_builder(self, kind: Any) -> Builder:
        index = self._claim(1).start
        return lambda numbers: Scalar(kind, str(numbers[index]))

    def _tensor_builder(self, form: log.TensorForm) -> Builder:
        check_counts(form.rank)
        if not 0 <= form.item_bytes <= _LARGEST_ITEM_BYTES:
            raise Malformed("a tensor's item size is out of range")
        own = self._claim(2 * form.rank + len(log.TensorPlacement._fields))
        known: dict[Numbers, Tensor] = {}

        def build(numbers: Numbers) -> Tensor:
            key = numbers[own]
            tensor = known.get(key)
            if tensor is None:
                tensor = known[key] = _tensor(form, key)
            return tensor

        return build

    def _claim(self, count: int) -> slice:
        start = self._count
        self._count += count
        return slice(start, self._count)


def _array_form(form: str | tuple[Any, ...]) -> log.TensorForm | log.GroupForm | log.ConstantForm:
    if isinstance(form, str) or not form or not isinstance(form[0], str) or form[0] not in log.FORMS:
        raise Malformed("an argument has an unknown form")
    try:
        return convert(form, log.FORMS[form[0]])
    except RecursionError as error:
        raise Malformed("nested too deeply") from error


def _group_builder(form: log.GroupForm, items: list[Builder]) -> Builder:
    return lambda numbers: Group(form.type, tuple([build(numbers) for build in items]), form.fields, form.module)


def _tensor(form: log.TensorForm, numbers: Numbers) -> Tensor:
    _check_whole(numbers)
    shape = numbers[: form.rank]
    if shape and min(shape) < 0:
        raise Malformed("a tensor's size is negative")
    strides = numbers[form.rank : 2 * form.rank]
    placement = log.TensorPlacement._make(numbers[2 * form.rank :])
    return Tensor(
        dtype=form.dtype,
        shape=shape,
        strides=strides,
        item_bytes=form.item_bytes,
        device=form.device,
        offset=placement.offset,
        misalignment=(placement.misalignment + placement.offset * form.item_bytes) % 16,
        storage=placement.storage,
        storage_bytes=placement.storage_bytes,
    )


def to_value(value: log.Value, depth: int = 0) -> Value:
    _check_value(value, depth)
    return convert(value, Value)  # type: ignore[no-any-return]


def to_definition(definition: log.Definition) -> Definition:
    check_counts(abs(definition["line"]))
    for value in (definition.get("scope") or {}).values():
        _check_value(value, depth=0)
    return convert(definition, Definition)


def check_counts(*counts: int | None) -> None:
    for count in counts:
        if count is not None and not 0 <= count <= LARGEST_COUNT:
            raise Malformed("a count is out of range")


def check_nesting(items: Iterable[Any], depth: int = 0) -> None:
    """For JSON of no declared shape."""
    if depth > _DEEPEST_JSON:
        raise Malformed("nested too deeply")
    for item in items:
        if type(item) is dict:
            check_nesting(item.values(), depth + 1)
        elif type(item) is list:
            check_nesting(item, depth + 1)


def _check_value(value: log.Value, depth: int) -> None:
    _check_depth(depth)
    check_counts(value.get("index"))
    for item in value.get("items", ()):
        _check_value(item, depth + 1)


def _check_depth(depth: int) -> None:
    if depth > DEEPEST_VALUE:
        raise Malformed(f"an argument is nested over {DEEPEST_VALUE} deep")


def _check_whole(numbers: Numbers) -> None:
    if str in map(type, numbers):
        raise Malformed("a grid or a tensor has text for a number")
