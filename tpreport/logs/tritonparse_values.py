"""Decodes the arguments and constants in tritonparse's records."""

import ast
import math
import re
from typing import Any

from tpreport.logs.harvest import DEEPEST_VALUE
from tpreport.model import Group, Opaque, Scalar, Symbol, Tensor, TensorData, Value
from tpreport.model.dtypes import BY_TORCH

_STATISTICS = ("min", "max", "mean", "std")


def plain(value: Any, depth: int = 0) -> Value:
    """A value written as bare JSON."""
    if depth > DEEPEST_VALUE:
        raise ValueError(f"a value is nested over {DEEPEST_VALUE} deep")
    if isinstance(value, list | tuple):
        return Group("tuple", tuple(plain(item, depth + 1) for item in value))
    if isinstance(value, dict):
        return Group("dict", tuple(plain(item, depth + 1) for item in value.values()), tuple(map(str, value)))
    return Scalar.of(value) if isinstance(value, int | float | str | None) else Opaque("object", repr(value))


class Arguments:
    """One launch's arguments, with the statistics and blobs set apart and addresses reduced to what matters."""

    def __init__(self, extracted: dict[str, Any]) -> None:
        self.data: dict[str, TensorData] = {}
        self._storages: dict[int, int] = {}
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
            value = entry["value"]
            return Scalar.of(float(value)) if kind == "float" else plain(value, depth)
        if kind == "NoneType":
            return Scalar.of(None)
        if "repr" in entry:
            return _from_repr(kind, str(entry["repr"]))
        fields = tuple(field for field in entry if field != "type")
        items = tuple(self._value(f"{path}.{field}", entry[field], depth + 1) for field in fields)
        return Group(kind, items, fields, "triton.tools.tensor_descriptor" if kind == "TensorDescriptor" else "")

    def _tensor(self, path: str, entry: dict[str, Any]) -> Tensor:
        dtype = str(entry["dtype"]).removeprefix("torch.")
        size = int(entry.get("element_size") or BY_TORCH[dtype].bytes)
        offset = int(entry.get("storage_offset") or 0)
        address = int(entry.get("data_ptr") or "0", 16)
        base = address - offset * size if address else -1 - len(self._storages)
        if "min" in entry or "tensor_hash" in entry:
            self.data[path] = _data(entry)
        shape, strides = tuple(map(int, entry["shape"])), tuple(map(int, entry["stride"]))
        if len(shape) != len(strides):
            raise ValueError(f"{path} has {len(shape)} sizes and {len(strides)} strides")
        storage = self._storages.setdefault(base, len(self._storages))
        return Tensor(dtype, shape, strides, size, str(entry.get("device")), offset, address % 16, storage)


def _data(entry: dict[str, Any]) -> TensorData:
    numbers = [None if entry.get(key) is None else float(entry[key]) for key in _STATISTICS]
    low, high, mean, std = (number if number is not None and math.isfinite(number) else None for number in numbers)
    extremes = [number for number in numbers[:2] if number is not None]
    nans = 0 if extremes and not any(map(math.isnan, extremes)) else None
    non_finite = not all(map(math.isfinite, extremes))
    blob = entry.get("tensor_hash")
    blob = blob if isinstance(blob, str) and re.fullmatch("[0-9a-f]{128}", blob) else None
    return TensorData(low, high, mean, std, nans, 0 if extremes and not non_finite else None, non_finite, blob)


def _from_repr(kind: str, text: str) -> Value:
    if "tensor(" in text:  # the text holds tensor values, which a report shows only as blobs
        return Opaque(kind, f"{kind} of tensors")
    if dtype := re.fullmatch(r"(triton\.language|torch)\.(\w+)", text):
        return Symbol(dtype[1], dtype[2])
    if kind in ("tuple", "list") and len(text) < 2000:
        try:
            return plain(ast.literal_eval(text))
        except (ValueError, SyntaxError, MemoryError):
            pass
    return Opaque(kind, re.sub(r" at 0x[0-9a-f]+", "", text))
