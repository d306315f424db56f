"""Splits a launch's arguments into forms, which rarely change, and numbers, which often do."""

import sys
from collections.abc import Iterable
from itertools import islice
from typing import Any

from tpreport.capture.constants import Constants, scalar, tuple_type
from tpreport.capture.log import encode

_DEEPEST = 16


class Arguments:
    """`flatten` runs on every launch: it reads no tensor's values and builds no text."""

    def __init__(self) -> None:
        self.tensor_types: set[type] = set()
        self.constants: dict[int, tuple[tuple[str, str], Any]] = {}  # holds each value, so that its id stays its own

    def flatten(
        self,
        values: Iterable[Any],
        parts: list[Any],
        scalars: list[Any],
        storages: dict[int, int] | None,
        depth: int = 0,
    ) -> None:
        """Append the numbers passed by value to `scalars`, and all else to `parts`.

        Without `storages`, a tensor is only identified, by its view and address. That takes half the calls into
        torch, and for one variant it settles all but the storage's size.
        """
        for value in values:
            kind = type(value)
            if kind is int:
                parts.append("int")
                scalars.append(value)
            elif kind in self.tensor_types:
                if storages is None:
                    parts += value.data_ptr(), value.shape, value.stride(), value.storage_offset()
                    continue
                storage = value.untyped_storage()
                address = storage.data_ptr()
                number = storages.setdefault(address, len(storages))
                parts += (
                    "tensor", value.dtype, value.get_device(), value.shape, value.stride(),
                    value.storage_offset(), storage.nbytes(), number, address & 15,
                )  # fmt: skip
            elif kind is float:
                parts.append("float")
                scalars.append(f'"{value!r}"')
            elif value is None or kind is bool:
                parts.append(value)
            elif _is_tensor(value):
                self.tensor_types.add(kind)
                self.flatten([value], parts, scalars, storages)
            elif depth < _DEEPEST and (inside := _parts(value)):
                name, module, fields, items = inside
                parts.append(("group", name, module, len(items), fields))
                self.flatten(items, parts, scalars, storages, depth + 1)
            else:
                parts.append((self.constants.get(id(value)) or self._constant(value))[0])

    def _constant(self, value: Any) -> tuple[tuple[str, str], Any]:
        if len(self.constants) > 4096:
            self.constants.clear()
        entry = self.constants[id(value)] = ("constant", encode(Constants(follow=False).describe(value))), value
        return entry


def separate(parts: Iterable[Any]) -> tuple[tuple[Any, ...], str]:
    """The forms, and the launch's numbers as text with a `%s` for each scalar."""
    forms, numbers = [], ["%s,%s,%s"]  # the grid
    items = iter(parts)
    for part in items:
        if part == "tensor":
            dtype, device, shape, strides, *place = islice(items, 8)
            forms.append((dtype, len(shape), device))
            numbers += map(str, (*shape, *strides, *place))
        else:
            forms.append(part)
            if part == "int" or part == "float":
                numbers.append("%s")
    return tuple(forms), ",".join(numbers)


def _is_tensor(value: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def _parts(value: Any) -> tuple[str, str, tuple[str, ...] | None, list[Any]] | None:
    """Type, module, field names and values of something that may hold tensors."""
    if isinstance(value, tuple | list):
        kind, fields = tuple_type(value)
        return kind, "", fields, list(value)
    kind, module = type(value).__name__, type(value).__module__
    if kind == "TensorWrapper":
        return kind, "", ("base", "dtype"), [value.base, value.dtype]
    ours = "triton_kernels" in module
    if hasattr(value, "__dict__") and (ours or "TensorDescriptor" in kind or hasattr(value, "data_ptr")):
        named = {name: item for name, item in vars(value).items() if not name.startswith("_")}
        label = f"{module[module.index('triton_kernels') :]}.{kind}" if ours else kind
        return label, module if module.startswith("triton.") else "", tuple(named), list(named.values())
    return None


def written(form: Any) -> str:
    """A form as JSON."""
    if form is None or isinstance(form, bool):
        return encode(["constant", scalar(form)])
    if isinstance(form, str) or form[0] == "group":
        return encode(form)
    if form[0] == "constant":
        return f'["constant",{form[1]}]'
    dtype, rank, device = form
    return encode(
        ["tensor", str(dtype).removeprefix("torch."), dtype.itemsize, rank, "cpu" if device < 0 else f"cuda:{device}"]
    )


def tensors(named: Iterable[tuple[str, Any]], depth: int = 0) -> dict[str, Any]:
    """Each tensor among the arguments, under the path that the report knows it by."""
    found = {}
    for name, value in named:
        if type(value) is int:
            continue
        if _is_tensor(value):
            found[name] = value
        elif depth < _DEEPEST and (parts := _parts(value)):
            paths = (
                [f"{name}.{field}" for field in parts[2]]
                if parts[2]
                else [f"{name}[{at}]" for at in range(len(parts[3]))]
            )
            found |= tensors(zip(paths, parts[3]), depth + 1)
    return found
