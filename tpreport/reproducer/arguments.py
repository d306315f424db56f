"""Writes a launch's arguments as Python, and says where their data comes from."""

from collections.abc import Mapping

from tpreport.model import Group, Launch, Opaque, Parameter, Tensor, TensorData, Value
from tpreport.model.dtypes import BY_TORCH, BY_TRITON
from tpreport.model.values import leaves
from tpreport.reproducer.namespace import Incomplete, Namespace

GUESSED_ELEMENTS = 1 << 20
UNKNOWN = "..."


class ArgumentWriter:
    """`blobs` gives each blob's state: `linked`, or why it is not at hand."""

    def __init__(self, namespace: Namespace, launch: Launch | None, blobs: Mapping[str, str]) -> None:
        self.namespace, self.states = namespace, blobs
        self.recorded = launch.call.arguments if launch else {}
        self.data = (launch.data if launch else None) or {}
        self.notes: list[str] = []
        self.origins: dict[str, list[str]] = {}
        self.blobs: list[str] = []
        self.uses: set[str] = set()  # of the runtime
        self.launchable = bool(launch and launch.call.grid and launch.call.names is not None)

    def write(self, parameter: Parameter, value: Value | None) -> tuple[object, str]:
        """The parameter's type for the signature, and Python for its value."""
        if parameter.value is not None:
            return "constexpr", self.namespace.expression(parameter.value)
        if parameter.type == "tuple":
            group = value if isinstance(value, Group) and len(value.items) == len(parameter.items) else None
            parts = [self.write(item, group.items[at] if group else None) for at, item in enumerate(parameter.items)]
            named = group if group and group.fields else Group("tuple", ())
            return tuple(kind for kind, _ in parts), self.namespace.group(named, [text for _, text in parts])
        if "?" in parameter.type:
            raise Incomplete(f"the type of `{parameter.name}` is not known")
        if not self.launchable:
            return parameter.type, UNKNOWN
        return self._runtime(parameter, value)

    def _runtime(self, parameter: Parameter, value: Value | None) -> tuple[str, str]:
        name, kind = parameter.name, parameter.type
        tensors = [(path, leaf) for path, leaf in leaves(name, value) if isinstance(leaf, Tensor)] if value else []
        if (
            kind.startswith("*") and tensors
        ):  # a wrapper, such as triton_kernels' Tensor, passes its first tensor's address
            path, tensor = tensors[0]
            dtype = BY_TORCH.get(tensor.dtype)
            if dtype and value is tensor and kind[1:2] == "i" and dtype.triton == f"u{kind[2:]}" != "u1":
                kind = f"*{dtype.triton}"  # IR does not say that an integer is unsigned
            return kind, self._tensor(self._path(path, tensor), tensor)
        if kind.startswith("*") and kind[1:] in BY_TRITON and (value is None or isinstance(value, Opaque)):
            dtype = BY_TRITON[kind[1:]]
            self.notes.append(f"The log does not describe `{name}`; its size is a guess.")
            guess = Tensor(dtype.torch, (GUESSED_ELEMENTS,), (1,), dtype.bytes, "", storage=1000 + len(self.notes))
            return kind, self._tensor(name, guess)
        try:
            if isinstance(value, Group) and tensors:
                return kind, self._descriptor(name, value)
            if value is not None:
                return kind, self.namespace.expression(value)
        except Incomplete:
            pass
        self.notes.append(
            f"`{name}` cannot be rebuilt from the log, so this script compiles the kernel but does not launch it."
        )
        self.launchable = False
        return kind, UNKNOWN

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
        known = data.min is not None and data.max is not None
        fill, origin = self._synthetic(tensor, data), "drawn within the recorded statistics" if known else "synthetic"
        if data.blob:
            state = self.states.get(data.blob, "missing")
            if state == "linked":
                self.blobs.append(data.blob)
                self.uses.add("saved")
                fill, origin = f"saved({data.blob!r}{f', {fill}' if fill else ''})", "from saved blobs"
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
