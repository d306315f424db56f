"""Arguments and constants."""

import math
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from tpreport.errors import Malformed

LONGEST_SHOWN = 300

type ScalarType = Literal["int", "float", "bool", "str", "none"]
_SCALAR_TYPES: dict[type, ScalarType] = {int: "int", float: "float", bool: "bool", str: "str", type(None): "none"}


class _Value(Struct, frozen=True, tag_field="kind", tag=str.lower, omit_defaults=True, cache_hash=True):
    pass


class Scalar(_Value, frozen=True):
    """Held as text, so that 1, 1.0 and True differ and NaN equals itself."""

    type: ScalarType
    text: str
    shortened: bool = False  # a path in the text was cut for privacy; never set in a log

    def __post_init__(self) -> None:
        try:
            _ = self.value
        except ValueError as error:
            raise Malformed(f"{self.text[:40]!r} is not of type {self.type}") from error

    @property
    def value(self) -> int | float | str | None:
        match self.type:
            case "int":
                return int(self.text)
            case "float":
                return float(self.text)
            case "bool":
                return self.text == "True"
            case "str":
                return self.text
        return None

    @classmethod
    def of(cls, value: int | float | str | None) -> "Scalar":
        return cls(_SCALAR_TYPES[type(value)], str(value))


class Tensor(_Value, frozen=True):
    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    item_bytes: int
    device: str
    offset: int = 0  # elements from the start of the storage
    misalignment: int = 0  # the first element's address modulo 16
    storage: int = 0  # tensors of one launch with the same number share memory
    storage_bytes: int | None = None

    @property
    def bytes(self) -> int:
        return math.prod(self.shape) * self.item_bytes

    @property
    def span(self) -> int:
        """Elements from the first to the last, gaps included."""
        if 0 in self.shape:
            return 0
        return 1 + sum((size - 1) * abs(stride) for size, stride in zip(self.shape, self.strides))


class Group(_Value, frozen=True):
    """A tuple, a list, or an object with named fields, such as a tensor descriptor.

    A `member` of an enum holds the enum, its name and, for a flag, its bits. An `unread` keeps the place of an item
    that was left out of the log.
    """

    type: str
    items: tuple["Value", ...]
    fields: tuple[str, ...] | None = None
    module: str = ""  # where to import the type from, if Triton defines it

    def named(self, name: str) -> Iterator[tuple[str, "Value"]]:
        for index, item in enumerate(self.items):
            path = f"{name}.{self.fields[index]}" if self.fields else f"{name}[{index}]"
            yield path, item

    @property
    def is_plain_sequence(self) -> bool:
        """Such as a shape, which reads better whole than item by item."""
        return not self.fields and all(isinstance(item, Scalar) for item in self.items)

    @property
    def has_parts(self) -> bool:
        return self.type != "member" and not self.is_plain_sequence

    def __post_init__(self) -> None:
        if self.fields is not None and len(self.fields) != len(self.items):
            raise Malformed("an object has more or fewer fields than values")


class Symbol(_Value, frozen=True):
    """A module, or something that can be imported from it."""

    module: str
    name: str = ""


class Function(_Value, frozen=True):
    """A function whose source is in the variant's definitions, at `index` where that is known."""

    name: str
    index: int | None = None


class Opaque(_Value, frozen=True):
    """Something that can be shown but not rebuilt."""

    type: str
    text: str


Value = Scalar | Tensor | Group | Symbol | Function | Opaque


def leaves(name: str, value: Value) -> Iterator[tuple[str, Value]]:
    """The parts of a value, each with its path: `pair[0]`, `descriptor.base`."""
    if isinstance(value, Group) and value.has_parts:
        for path, item in value.named(name):
            yield from leaves(path, item)
    else:
        yield name, value


def clip(text: str, limit: int = LONGEST_SHOWN) -> str:
    return text if len(text) <= limit else f"{text[:limit]}… (cut from {len(text):,} characters)"


def show(value: Value) -> str:
    """A value on one short line."""
    return clip(_in_words(value))


def _in_words(value: Value) -> str:
    match value:
        case Scalar(type="str"):
            return repr(value.text)
        case Scalar():
            return value.text
        case Tensor():
            return f"{value.dtype}{list(value.shape)}"
        case Group(type="unread"):
            return "…"
        case Group(type="member", items=(Group(type=kind) | Opaque(type=kind) | Symbol(name=kind), *rest)):
            texts = [part.text for part in rest if isinstance(part, Scalar) and part.type != "none"]
            return ".".join([kind.rpartition(".")[2], *texts[:1]])
        case Group(fields=None):
            items = ", ".join(map(show, value.items))
            return f"[{items}]" if value.type == "list" else f"({items})"
        case Group():
            fields = ", ".join(f"{field}={show(item)}" for field, item in zip(value.fields or (), value.items))
            return f"{value.type.rpartition('.')[2]}({fields})"
        case Symbol():
            return f"{value.module}.{value.name}".strip(".").replace("triton.language.", "tl.")
        case Function():
            return value.name
    return value.text or value.type
