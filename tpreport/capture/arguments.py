"""Splits a launch's arguments into forms, which rarely change, and numbers, which often do."""

import json
import sys
from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

from tpreport.capture.constants import DEEPEST, UNREAD, Constants, is_text, scalar, tuple_type
from tpreport.capture.log import encode
from tpreport.log_format import GRID_NUMBERS, NUMBER_FORMS, ConstantForm, GroupForm, TensorForm, TensorPlacement

_MOST_CONSTANTS = 4096
_DESCRIPTOR_FIELDS = ("base", "shape", "strides", "block_shape")
_GRID_GAPS = ["%s"] * GRID_NUMBERS
_TENSOR_PARTS = 4 + len(TensorPlacement._fields)  # dtype, device, shape and strides come first


class _TensorKind(NamedTuple):
    dtype: Any
    rank: int
    device: int  # negative for the CPU


class _ConstantText(NamedTuple):
    """A constant's description in a shape that can be hashed."""

    json: str


class _KnownConstant(NamedTuple):
    form: _ConstantText
    value: Any  # held, so that its id stays its own


_LEFT_OUT = _ConstantText(encode(UNREAD))


class Arguments:
    """`flatten` runs on every launch: it reads no tensor's values and builds no text."""

    def __init__(self) -> None:
        self.tensor_types: set[type] = set()
        self.constants: dict[int, _KnownConstant] = {}  # by id

    def flatten(
        self,
        values: Iterable[Any],
        parts: list[Any],
        scalars: list[Any],
        storages: dict[int, int],
        depth: int = 0,
    ) -> None:
        """Append the numbers passed by value to `scalars`, and all else to `parts`. No address is among them, so
        activations that move on every step still repeat. `storages` numbers the storages by address."""
        for value in values:
            kind = type(value)
            if kind is int:
                parts.append("int")
                scalars.append(value)
            elif kind in self.tensor_types:
                storage = value.untyped_storage()
                address = storage.data_ptr()
                parts += (
                    "tensor",
                    value.dtype,
                    value.get_device(),
                    value.shape,
                    value.stride(),
                    value.storage_offset(),  # from here on, a TensorPlacement
                    storage.nbytes(),
                    storages.setdefault(address, len(storages)),
                    address % 16,
                )
            elif kind is float:
                parts.append("float")
                scalars.append(f'"{value!r}"')
            elif value is None or kind is bool or value is _LEFT_OUT:
                parts.append(value)
            elif _is_tensor(value):
                self.tensor_types.add(kind)
                self.flatten([value], parts, scalars, storages)
            elif depth < DEEPEST and (opened := _open(value)):
                form, items = opened
                parts.append(form)
                self.flatten(items, parts, scalars, storages, depth + 1)
            else:
                known = self.constants.get(id(value)) or self._learn_constant(value)
                parts.append(known.form)

    def _learn_constant(self, value: Any) -> _KnownConstant:
        if len(self.constants) > _MOST_CONSTANTS:
            self.constants.clear()
        text = encode(Constants(follow=False).describe(value))
        known = self.constants[id(value)] = _KnownConstant(_ConstantText(text), value)
        return known


def separate(parts: Iterable[Any]) -> tuple[tuple[Any, ...], str]:
    """The forms, and the launch's numbers as text with a `%s` for each of the grid's and for each scalar."""
    forms = []
    numbers = list(_GRID_GAPS)
    remaining = iter(parts)
    for part in remaining:
        if part == "tensor":
            dtype, device, shape, strides, *placement = islice(remaining, _TENSOR_PARTS)
            forms.append(_TensorKind(dtype, len(shape), device))
            numbers += map(str, (*shape, *strides, *placement))
        else:
            forms.append(part)
            if part in NUMBER_FORMS:
                numbers.append("%s")
    return tuple(forms), ",".join(numbers)


def written(form: Any) -> str | TensorForm | GroupForm | ConstantForm:
    """One of `separate`'s forms, as the log holds it."""
    if isinstance(form, str | GroupForm):
        return form
    if isinstance(form, _ConstantText):
        return ConstantForm("constant", json.loads(form.json))
    if isinstance(form, _TensorKind):
        device = "cpu" if form.device < 0 else f"cuda:{form.device}"
        return TensorForm("tensor", str(form.dtype).removeprefix("torch."), form.dtype.itemsize, form.rank, device)
    return ConstantForm("constant", scalar(form))  # None or a bool


def tensors(named: Iterable[tuple[str, Any]], depth: int = 0) -> dict[str, Any]:
    """Each tensor among the arguments, under the path that the report knows it by."""
    found = {}
    for name, value in named:
        if type(value) is int or value is _LEFT_OUT:
            continue
        if _is_tensor(value):
            found[name] = value
        elif depth < DEEPEST and (opened := _open(value)):
            form, items = opened
            found |= tensors(zip(_item_paths(name, form), items), depth + 1)
    return found


def _item_paths(name: str, form: GroupForm) -> list[str]:
    if form.fields:
        return [f"{name}.{field}" for field in form.fields]
    return [f"{name}[{index}]" for index in range(form.size)]


def _is_tensor(value: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def _open(value: Any) -> tuple[GroupForm, list[Any]] | None:
    """The form and the items of something that may hold tensors."""
    if isinstance(value, tuple | list):
        kind, fields = tuple_type(value)
        return GroupForm("group", kind, "", len(value), fields), _without_text(value)
    kind, module = type(value).__name__, type(value).__module__
    if kind == "TensorWrapper":
        return GroupForm("group", kind, "", 2, ("base", "dtype")), [value.base, value.dtype]
    if not hasattr(value, "__dict__"):
        return None
    if "triton_kernels" not in module and "TensorDescriptor" not in kind and not hasattr(type(value), "data_ptr"):
        return None
    public = {name: item for name, item in vars(value).items() if not name.startswith("_")}
    if module.startswith("triton.") and "TensorDescriptor" in kind:
        return GroupForm("group", kind, module, len(public), tuple(public)), list(public.values())
    if "triton_kernels" in module:  # the package may lie inside another
        kind = f"{module[module.index('triton_kernels') :]}.{kind}"
    elif "TensorDescriptor" in kind:
        public = {name: item for name, item in public.items() if name in _DESCRIPTOR_FIELDS}
    else:
        public = _what_is_passed(value, public)
    return GroupForm("group", kind, "", len(public), tuple(public)), _without_text(public.values())


def _without_text(items: Iterable[Any]) -> list[Any]:
    """Text is a constant to the compiler, so the variant has it if the kernel reads it."""
    return [item if type(item) is int or not is_text(item) else _LEFT_OUT for item in items]


def _what_is_passed(pointer: Any, attributes: dict[str, Any]) -> dict[str, Any]:
    """A kernel gets only the address and the dtype of an object with `data_ptr`, whatever else that holds."""
    address = pointer.data_ptr()
    return {
        name: item
        for name, item in attributes.items()
        if name == "dtype" or (hasattr(type(item), "data_ptr") and item.data_ptr() == address)
    }
