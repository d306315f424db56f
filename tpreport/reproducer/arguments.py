"""Writes a launch's arguments as Python, and says where their data comes from."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from tpreport.model import Group, Launch, Opaque, Parameter, Tensor, TensorData, Value
from tpreport.model.dtypes import BY_TORCH, BY_TRITON
from tpreport.model.values import leaves
from tpreport.reproducer.namespace import Incomplete, Namespace

GUESSED_ELEMENTS = 1 << 20
FIRST_GUESSED_STORAGE = 1000  # beyond the number of any recorded storage
UNKNOWN = "..."
_BLOB_ORIGINS = {
    "view": "from saved blobs of the views alone (the rest of a storage is 0)",
    "storage": "from saved blobs of whole storages",
    None: "from saved blobs, which may hold whole storages",
}


class Written(NamedTuple):
    type: object  # for the signature: Triton's name for it, or a tuple of those
    value: str  # as Python


def with_values(parameter: Parameter, value: Value | None) -> list[tuple[Parameter, Value | None]]:
    """Each item of a tuple parameter with its value, if the launch has as many."""
    if isinstance(value, Group) and len(value.items) == len(parameter.items):
        return list(zip(parameter.items, value.items))
    return [(item, None) for item in parameter.items]


class ArgumentWriter:
    """`blobs` gives each blob's state: `linked`, or why it is not at hand."""

    def __init__(self, namespace: Namespace, launch: Launch | None, blobs: Mapping[str, str]) -> None:
        self.namespace = namespace
        self.states = blobs
        self.recorded = launch.call.arguments if launch else {}
        self.data = (launch.data if launch else None) or {}
        self.notes: list[str] = []
        self.origins: dict[str, list[str]] = {}
        self.blobs: list[str] = []
        self.uses: set[str] = set()  # of the runtime
        self.launchable = bool(launch and launch.call.grid and launch.call.names is not None)

    @property
    def origin(self) -> str:
        """Of the data of all tensors written so far, in words."""
        if len(self.origins) == 1:
            return next(iter(self.origins))
        return "; ".join(f"{', '.join(paths)}: {origin}" for origin, paths in self.origins.items())

    def write(self, parameter: Parameter, value: Value | None) -> Written:
        if parameter.value is not None:
            return Written("constexpr", self.namespace.expression(parameter.value))
        if parameter.type == "tuple":
            return self._tuple(parameter, value)
        if "?" in parameter.type:
            raise Incomplete(f"the type of `{parameter.name}` is not known")
        if not self.launchable:
            return Written(parameter.type, UNKNOWN)
        if parameter.type.startswith("*") and (pointer := self._pointer(parameter, value)):
            return pointer
        return Written(parameter.type, self._by_value(parameter.name, value))

    def _tuple(self, parameter: Parameter, value: Value | None) -> Written:
        parts = [self.write(item, item_value) for item, item_value in with_values(parameter, value)]
        form = Group("tuple", ())
        if isinstance(value, Group) and value.fields and len(value.fields) == len(parts):
            form = value
        return Written(tuple(part.type for part in parts), self.namespace.group(form, [part.value for part in parts]))

    def _pointer(self, parameter: Parameter, value: Value | None) -> Written | None:
        if tensors := _tensors_in(parameter.name, value):
            # A wrapper, such as triton_kernels' Tensor, passes its first tensor's address.
            path, tensor = next(iter(tensors.items()))
            kind = _with_sign(parameter.type, tensor) if value is tensor else parameter.type
            return Written(kind, self._tensor(self._path(path, tensor), tensor))
        dtype = BY_TRITON.get(parameter.type.removeprefix("*"))
        if dtype and (value is None or isinstance(value, Opaque)):
            self.notes.append(f"The log does not describe `{parameter.name}`; its size is a guess.")
            storage = FIRST_GUESSED_STORAGE + len(self.notes)
            guess = Tensor(dtype.torch, (GUESSED_ELEMENTS,), (1,), dtype.bytes, "", storage=storage)
            return Written(parameter.type, self._tensor(parameter.name, guess))
        return None

    def _by_value(self, name: str, value: Value | None) -> str:
        with suppress(Incomplete):
            if isinstance(value, Group) and _tensors_in(name, value):
                return self._descriptor(name, value)
            if value is not None:
                return self.namespace.expression(value)
        self.notes.append(
            f"`{name}` cannot be rebuilt from the log, so this script compiles the kernel but does not launch it."
        )
        self.launchable = False
        return UNKNOWN

    def _path(self, path: str, tensor: Tensor) -> str:
        """A named tuple's parts go by field in the launch and by position in the signature."""
        parts = (part for name, value in self.recorded.items() for part in leaves(name, value))
        return path if path in self.data else next((known for known, leaf in parts if leaf is tensor), path)

    def _descriptor(self, name: str, value: Group) -> str:
        self.uses.add("Later")
        fields = []
        for (path, item), field in zip(value.named(name), value.fields or ()):
            sequence = Group("list", item.items) if isinstance(item, Group) and item.type == "tuple" else item
            text = self._tensor(path, item) if isinstance(item, Tensor) else self.namespace.expression(sequence)
            fields.append(f"{field!r}: {text}")
        return f"Later({self.namespace.constructor(value)}, {{{', '.join(fields)}}})"

    def _tensor(self, path: str, tensor: Tensor) -> str:
        self.uses.add("Tensor")
        size = max(tensor.item_bytes, 1)
        padding = (tensor.misalignment - tensor.offset * size) % 16  # the storage itself began off alignment
        offset = tensor.offset + padding // size
        parts = [repr(tensor.dtype), repr(tensor.shape), repr(tensor.strides), f"storage={tensor.storage}"]
        if offset:
            parts.append(f"offset={offset}")
        if (tensor.storage_bytes or 0) + padding > (offset + tensor.span) * size:
            parts.append(f"storage_bytes={(tensor.storage_bytes or 0) + padding}")
        if data := self._data(path, tensor, self.data.get(path, TensorData())):
            parts.append(f"data={data}")
        return f"Tensor({', '.join(parts)})"

    def _data(self, path: str, tensor: Tensor, data: TensorData) -> str:
        """Python for what fills the tensor, or nothing for zeros."""
        has_statistics = data.min is not None and data.max is not None
        origin = "drawn within the recorded statistics" if has_statistics else "synthetic"
        fill = self._synthetic(tensor, data)
        if data.blob:
            state = self.states.get(data.blob, "missing")
            if state == "linked":
                self.blobs.append(data.blob)
                self.uses.add("saved")
                origin = _BLOB_ORIGINS[data.blob_extent]
                fill = _saved(data, fill)
            else:
                self.notes.append(f"The blob of `{path}` is {state}; its data is {origin}.")
        self.origins.setdefault(origin, []).append(path)
        return fill

    def _synthetic(self, tensor: Tensor, data: TensorData) -> str:
        """Integers may be indices: without statistics they are 0, and with them never negative unless all were."""
        low, high = data.min, data.max
        if "float" in tensor.dtype and not tensor.dtype.endswith("_x2"):
            self.uses.add("normal")
            if low is None or high is None:
                return "normal()"
            mean = (low + high) / 2 if data.mean is None else data.mean
            return f"normal({mean:.6g}, {data.std or 0:.6g}, {low!r}, {high!r})"
        if low is None or high is None or not -(2**62) < low <= high < 2**62:
            return ""
        self.uses.add("integers")
        return f"integers({int(low if high < 0 else max(low, 0))}, {int(high)})"


def _saved(data: TensorData, otherwise: str) -> str:
    parts = [repr(data.blob)]
    if otherwise:
        parts.append(otherwise)
    if data.blob_extent != "view":
        parts.append("whole=True")
    return f"saved({', '.join(parts)})"


def _tensors_in(name: str, value: Value | None) -> dict[str, Tensor]:
    if value is None:
        return {}
    return {path: leaf for path, leaf in leaves(name, value) if isinstance(leaf, Tensor)}


def _with_sign(pointer_type: str, tensor: Tensor) -> str:
    """A type that was read from IR does not say that an integer is unsigned. The tensor does."""
    dtype = BY_TORCH.get(tensor.dtype)
    if dtype and dtype.torch.startswith("uint") and pointer_type == f"*{dtype.mlir}":
        return f"*{dtype.triton}"
    return pointer_type
