"""Decodes the arguments and constants in tritonparse's records."""

import ast
import math
import re
from typing import Annotated, Any

from msgspec import Meta, Struct, convert

from tpreport.errors import Malformed
from tpreport.logs.harvest import DEEPEST_VALUE
from tpreport.model import Group, Opaque, Scalar, Symbol, Tensor, TensorData, Value
from tpreport.model.dtypes import BY_TORCH

LONGEST_LITERAL = 2000
_Count = Annotated[int, Meta(ge=0)]


class _Tensor(Struct):
    dtype: str
    shape: tuple[_Count, ...]
    stride: tuple[int, ...]
    device: str | None = None
    element_size: _Count | None = None
    storage_offset: _Count | None = None
    data_ptr: Annotated[str, Meta(pattern=r"^(0x)?[0-9a-fA-F]{1,32}$")] | None = None
    min: float | str | None = None  # NaN and the infinities come as text
    max: float | str | None = None
    mean: float | str | None = None
    std: float | str | None = None
    tensor_hash: str | None = None


def number(value: Any) -> float:
    try:
        return float(value)
    except (ValueError, TypeError, OverflowError) as error:
        raise Malformed(f"{str(value)[:40]!r} is not a number") from error


def plain(value: Any, depth: int = 0) -> Value:
    """A value written as bare JSON."""
    if depth > DEEPEST_VALUE:
        raise Malformed(f"a value is nested over {DEEPEST_VALUE} deep")
    if isinstance(value, list | tuple):
        return Group("tuple", tuple(plain(item, depth + 1) for item in value))
    if isinstance(value, dict):
        return Group("dict", tuple(plain(item, depth + 1) for item in value.values()), tuple(map(str, value)))
    if isinstance(value, int | float | str | None):
        return Scalar.of(value)
    return Opaque("object", repr(value))


class Arguments:
    """One launch's arguments, with the statistics and blobs set apart and addresses reduced to what matters."""

    def __init__(self, extracted: dict[str, Any]) -> None:
        self.data: dict[str, TensorData] = {}
        self._storages: dict[int, int] = {}  # their numbers, by address
        described = {name: value for name, value in extracted.items() if name != "_note"}
        self.captured = "capture" in str(extracted.get("_note", ""))
        self.names = tuple(described) if described else None
        self.values = tuple(self._value(name, value, 0) for name, value in described.items())

    def _value(self, path: str, entry: Any, depth: int) -> Value:
        if not isinstance(entry, dict) or "type" not in entry or depth > DEEPEST_VALUE:
            return plain(entry, depth)
        kind = str(entry["type"])
        if kind == "tensor":
            return self._tensor(path, entry)
        if "value" in entry:
            return Scalar.of(number(entry["value"])) if kind == "float" else plain(entry["value"], depth)
        if kind == "NoneType":
            return Scalar.of(None)
        if "repr" in entry:
            return _from_repr(kind, str(entry["repr"]))
        fields = tuple(field for field in entry if field != "type")
        items = tuple(self._value(f"{path}.{field}", entry[field], depth + 1) for field in fields)
        return Group(kind, items, fields, "triton.tools.tensor_descriptor" if kind == "TensorDescriptor" else "")

    def _tensor(self, path: str, entry: dict[str, Any]) -> Tensor:
        tensor = convert(entry, _Tensor)
        if len(tensor.shape) != len(tensor.stride):
            raise Malformed(f"{path} has {len(tensor.shape)} sizes and {len(tensor.stride)} strides")
        dtype = tensor.dtype.removeprefix("torch.")
        if not tensor.element_size and dtype not in BY_TORCH:
            raise Malformed(f"the size of {path}'s elements is missing")
        item_bytes = tensor.element_size or BY_TORCH[dtype].bytes
        offset = tensor.storage_offset or 0
        address = int(tensor.data_ptr or "0", 16)
        unshared = -1 - len(self._storages)  # stands in for a missing address
        base = address - offset * item_bytes if address else unshared
        if "min" in entry or "tensor_hash" in entry:
            self.data[path] = _data(tensor)
        return Tensor(
            dtype=dtype,
            shape=tensor.shape,
            strides=tensor.stride,
            item_bytes=item_bytes,
            device=str(tensor.device),
            offset=offset,
            misalignment=address % 16,
            storage=self._storages.setdefault(base, len(self._storages)),
        )


def _data(tensor: _Tensor) -> TensorData:
    """tritonparse counts neither NaNs nor infinities, but the extremes show whether there are any."""
    extremes = [number(extreme) for extreme in (tensor.min, tensor.max) if extreme is not None]
    has_nan = any(map(math.isnan, extremes))
    non_finite = not all(map(math.isfinite, extremes))
    is_hash = re.fullmatch("[0-9a-f]{128}", tensor.tensor_hash or "")
    return TensorData(
        min=_finite(tensor.min),
        max=_finite(tensor.max),
        mean=_finite(tensor.mean),
        std=_finite(tensor.std),
        nans=0 if extremes and not has_nan else None,
        infs=0 if extremes and not non_finite else None,
        non_finite=non_finite,
        blob=tensor.tensor_hash if is_hash else None,
    )


def _finite(statistic: float | str | None) -> float | None:
    if statistic is None:
        return None
    value = number(statistic)
    return value if math.isfinite(value) else None


def _from_repr(kind: str, text: str) -> Value:
    if "tensor(" in text:  # the text holds tensor values, which a report shows only as blobs
        return Opaque(kind, f"{kind} of tensors")
    if dtype := re.fullmatch(r"(triton\.language|torch)\.(\w+)", text):
        return Symbol(dtype[1], dtype[2])
    if kind in ("tuple", "list") and len(text) < LONGEST_LITERAL:
        try:
            literal = ast.literal_eval(text)
        except (ValueError, TypeError, SyntaxError, MemoryError):  # what it raises for anything but a literal
            pass
        else:
            return plain(literal)
    return Opaque(kind, re.sub(r" at 0x[0-9a-f]+", "", text))
