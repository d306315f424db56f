"""Describes compile-time values, and collects the source of every function that they lead to."""

import dataclasses
import enum
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from types import ModuleType
from typing import Any

import triton.language as tl

from tpreport.capture.flow import kernel_reads
from tpreport.capture.functions import find_source, importable, is_aggregate, is_code, symbol
from tpreport.capture.holders import UNKNOWN, attribute, fields_of, is_own_object, items_of, unwrapped
from tpreport.capture.reads import Reads
from tpreport.log_format import Definition, Value
from tpreport.python_source import Node, dotted, parse_definition, references

DEEPEST = 16
UNREAD: Value = {"kind": "group", "type": "unread", "items": []}  # keeps the place of what is left out

type Path = tuple[int, ...]


def scalar(value: Any) -> Value:
    for kind in (bool, int, float, str):
        if isinstance(value, kind):
            return {"kind": "scalar", "type": kind.__name__, "text": str(kind(value))}
    return {"kind": "scalar", "type": "none", "text": "None"}


def tuple_type(value: Any) -> tuple[str, tuple[str, ...] | None]:
    if fields := fields_of(value):
        return f"namedtuple.{type(value).__name__}", fields
    return "list" if isinstance(value, list) else "tuple", None


def is_text(value: Any) -> bool:
    return isinstance(unwrapped(value), str)


class Constants:
    """With `follow`, each function met is added to `definitions` together with what its outside names mean.

    Of a dict, an object or a class, only the parts that the kernel reads are described. Without a kernel, none is.
    """

    def __init__(self, follow: bool) -> None:
        self.follow = follow
        self.definitions: list[Definition] = []
        self._indices: dict[int, int] = {}
        self._reads: Callable[[], Reads] | None = None  # most kernels never need it worked out
        self.has_left_out = False  # of any value described so far

    def of_kernel(self, kernel: Any, signature: Mapping[str, Any], constants: Mapping[Path, Any]) -> dict[str, Value]:
        """Defines the kernel, and describes its constant arguments by path."""
        names = kernel.arg_names
        arguments = {name: _argument(signature.get(name), (at,), constants) for at, name in enumerate(names)}
        self._reads = cache(lambda: kernel_reads(kernel, arguments))
        self.define(kernel)
        described = {}
        for path, value in constants.items():
            if len(path) == 1 or _is_plain(value):
                described[str(path)] = self.describe(value)
                continue
            holder = arguments[names[path[0]]]
            for index in path[1:-1]:
                holder = holder[index]
            described[str(path)] = self._item(holder, path[-1], value, depth=0)
        return described

    def describe(self, value: Any, depth: int = 0) -> Value:
        home = type(value).__module__
        if depth > DEEPEST:
            return self._opaque(value)
        if isinstance(value, enum.Enum):
            return self._member(value, depth)
        if value is None or isinstance(value, bool | int | float | str):
            return scalar(value)
        if isinstance(value, tl.constexpr):
            return _group("constexpr", [self.describe(value.value, depth + 1)], module="triton.language")
        if (items := items_of(value)) is not None:
            kind, fields = tuple_type(value)
            return _group(kind, [self._item(value, index, item, depth) for index, item in enumerate(items)], fields)
        if isinstance(value, tl.pointer_type):
            return _group("pointer_type", [self.describe(value.element_ty, depth + 1)], module="triton.language")
        if type(value) is tl.dtype or (home, type(value).__name__) == ("torch", "dtype"):
            module, _, name = repr(value).rpartition(".")
            return {"kind": "symbol", "module": module, "name": name}
        if isinstance(value, ModuleType) and importable(value.__name__):
            return {"kind": "symbol", "module": value.__name__}
        if known := symbol(value):
            return known
        if isinstance(value, type) and issubclass(value, tuple) and hasattr(value, "_fields"):
            names = _group("tuple", map(scalar, value._fields))
            return _group("namedtuple", [scalar(value.__name__), names], module="collections")
        if is_code(value):
            return {"kind": "function", "name": value.__name__, "index": self.define(value) if self.follow else None}
        if dataclasses.is_dataclass(value) and not isinstance(value, type) and importable(home):
            fields = tuple(field.name for field in dataclasses.fields(value) if field.init)
            parts = [self.describe(getattr(value, field), depth + 1) for field in fields]
            return _group(type(value).__name__, parts, fields, home)
        if isinstance(value, dict) or is_own_object(value):
            return self._holder(value, depth)
        return self._opaque(value)

    def _item(self, sequence: Any, index: int, item: Any, depth: int) -> Value:
        """Numbers stay, as in a shape. Text is a part of the log only if the kernel is seen to read it."""
        if _is_plain(item) and not fields_of(sequence):
            return self.describe(item, depth + 1)
        reads = self._reads() if self._reads else None
        if reads and index in reads.keys(sequence):
            return self.describe(item, depth + 1)
        may_be_read = reads is None or reads.is_unclear(sequence)
        if may_be_read and not is_text(item):
            return self.describe(item, depth + 1)
        if reads and may_be_read:
            return self._opaque(item)
        self.has_left_out = True
        return UNREAD

    def _holder(self, holder: Any, depth: int) -> Value:
        reads = self._reads() if self._reads else None
        if reads is None:
            return self._opaque(holder)
        self.has_left_out = True
        names = sorted(map(str, reads.keys(holder)))
        if reads.is_unclear(holder):
            return self._opaque(holder, _numbers_in(holder, names))
        if isinstance(holder, enum.EnumType):
            return self._enumeration(holder, names, depth)
        if isinstance(holder, dict):
            parts = {name: UNREAD for name in sorted(reads.asked(holder)) if name in holder}
            parts |= {name: self.describe(dict.__getitem__(holder, name), depth + 1) for name in names}
            return _group("dict", parts.values(), tuple(parts))
        kind = f"class.{holder.__name__}" if isinstance(holder, type) else f"object.{type(holder).__name__}"
        return _group(kind, [self.describe(attribute(holder, name), depth + 1) for name in names], tuple(names))

    def _member(self, member: enum.Enum, depth: int) -> Value:
        """Its enumeration and its name; for a flag also its bits, as it may have no name."""
        enumeration = symbol(type(member)) or self._enumeration(type(member), [member.name], depth + 1)
        parts = [enumeration, scalar(member.name)]
        if isinstance(member, enum.Flag):
            parts.append(scalar(member.value))
        return _group("member", parts)

    def _enumeration(self, kind: Any, names: list[str], depth: int) -> Value:
        if issubclass(kind, enum.Flag):  # what `~` gives depends on all of them
            names = list(kind.__members__)
        if self._reads and any(map(self._reads().is_unclear, kind)):  # it has methods or attributes of its own
            return self._opaque(kind)
        values = [self._member_value(kind[name], depth + 1) for name in names]
        return _group(f"enum.{_enum_base(kind)}.{kind.__name__}", values, tuple(names), kind.__module__)

    def _member_value(self, member: enum.Enum, depth: int) -> Value:
        """The name stands in for a value that may hold text and that the kernel does not read."""
        is_its_value = isinstance(member, str)
        if is_its_value or _is_plain(member.value) or (self._reads and "value" in self._reads().keys(member)):
            return self.describe(member.value, depth)
        self.has_left_out = True
        return scalar(member.name)

    def _opaque(self, value: Any, text: str = "") -> Value:
        """An unknown object's `repr` may read tensors or hold secrets."""
        self.has_left_out = True
        kind = value if isinstance(value, type) else type(value)
        return {"kind": "opaque", "type": kind.__name__, "text": text}

    def define(self, function: Any) -> int | None:
        if id(function) in self._indices:
            return self._indices[id(function)]
        found = find_source(function)
        if found is None:
            return None
        definition, scope = found
        index = self._indices[id(function)] = len(self.definitions)
        self.definitions.append(definition)
        if scope is not None and (node := parse_definition(definition["source"])):
            definition["scope"] = self._meanings(node, scope)
        return index

    def _meanings(self, node: Node, scope: Mapping[str, Any]) -> dict[str, Value]:
        meanings: dict[str, Value] = {}
        for chain in references(node).outside:
            if dotted(chain[0]) in scope:
                name, value = _resolve(chain, scope)
                if name not in meanings:
                    meanings[name] = self.describe(value)
        return meanings


def _group(kind: str, items: Iterable[Value], fields: tuple[str, ...] | None = None, module: str = "") -> Value:
    return {"kind": "group", "type": kind, "items": list(items), "fields": fields, "module": module}


def _is_plain(value: Any) -> bool:
    """A number, a dtype, None, or an unnamed sequence of those."""
    value = unwrapped(value)
    items = items_of(value)
    if items is None:
        return value is None or isinstance(value, int | float | tl.dtype)
    return not fields_of(value) and all(map(_is_plain, items))


def _numbers_in(holder: Any, names: list[str]) -> str:
    """Words for an object that cannot be rebuilt, so that its variants still differ."""
    fields = {name: attribute(holder, name) for name in names}
    numbers = [f"{name}={value}" for name, value in fields.items() if type(value) in (bool, int, float)]
    return f"{type(holder).__name__}({', '.join(numbers)}, …)" if numbers else ""


def _argument(kind: Any, path: Path, constants: Mapping[Path, Any]) -> Any:
    """As far as the compiler knows it. `kind` is its entry in the signature."""
    if path in constants:
        return constants[path]
    if not isinstance(kind, tuple):
        return UNKNOWN
    items = [_argument(item, (*path, index), constants) for index, item in enumerate(kind)]
    return tuple.__new__(type(kind), items)


def _enum_base(kind: type) -> str:
    """A class of `enum`, or the type that is mixed into a plain Enum."""
    bases = (enum.IntFlag, enum.Flag, enum.IntEnum, enum.StrEnum, int, float, str, enum.Enum)
    return next(base.__name__ for base in bases if issubclass(kind, base))


def _resolve(chain: list[Any], scope: Mapping[str, Any]) -> tuple[str, Any]:
    """Follow attributes through the user's modules and classes, which a script cannot import."""
    link, value = chain[0], scope[chain[0].id]
    for part in chain[1:]:
        home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        # A class named directly stays a class: Triton treats that differently from its attribute.
        holder = isinstance(value, ModuleType) or (isinstance(value, type) and link is not chain[0])
        container = holder and not importable(home) and not is_aggregate(value)
        if not container or not hasattr(value, part.attr):
            break
        link, value = part, getattr(value, part.attr)
    return dotted(link), value
