"""Gathers a kernel, its helpers and its constants from many modules into one script's namespace."""

import ast
import builtins
import keyword
import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from tpreport.model import Definition, Function, Group, Scalar, Symbol, Value
from tpreport.model.values import show
from tpreport.python_source import Node, dotted, parse_definition, references
from tpreport.reproducer.enumerations import CLASSES, MIXINS, Enumeration
from tpreport.reproducer.support import reserved

DEEPEST_CALL = 100

# What a log may make a script import.
_SAFE_MODULE = re.compile(
    r"triton(\.\w+)*|torch|math|operator|functools|itertools|collections|typing|enum|builtins", re.ASCII
)
_SCRIPT_NAMES = {"arguments", "SIGNATURE", "ATTRIBUTES", "GRID", "OPTIONS", "RECORDED", "IR"}
_IMPORTED_NAMES = {"namedtuple", "make_dataclass", "gluon"}
# What these names mean by convention, for logs that hold only the kernel's own text.
_USUAL = {
    "tl": "import triton.language as tl",
    "triton": "import triton",
    "libdevice": "from triton.language.extra import libdevice",
    "tl_math": "from triton.language import math as tl_math",
    "triton_helpers": "from torch._inductor.runtime import triton_helpers",
    "gl": "from triton.experimental.gluon import language as gl",
    "ttgl": "from triton.experimental.gluon import language as ttgl",
}
_KERNEL_BUILTINS = {"range", "min", "max", "float", "int", "len", "print", "isinstance", "getattr", "hasattr", "list"}
_DECORATORS = {
    "constexpr": "@triton.constexpr_function\n",
    "builtin": "@triton.language.core.builtin\n",
    "aggregate": "@triton.language.core._aggregate\n",
    "plain": "",
}


class Incomplete(Exception):
    """Something cannot be written as Python. The message says what."""


def identifier(text: str) -> str:
    if not text.isidentifier() or keyword.iskeyword(text):
        raise Incomplete(f"{text[:60]!r} is not a name")
    return text


def _field(text: str) -> str:
    """Python calls what a class holds under a name such as `__init__` or, in an enum, `_missing_`."""
    if text.startswith("_") and text.endswith("_"):
        raise Incomplete(f"the field {text[:60]!r} cannot be rebuilt")
    return identifier(text)


def _dict_literal(keys: Iterable[str], items: list[str]) -> str:
    return "{" + ", ".join(f"{key!r}: {item}" for key, item in zip(keys, items)) + "}"


def literal(value: int | float | str | None) -> str:
    return f'float("{value}")' if isinstance(value, float) and not math.isfinite(value) else repr(value)


def tuple_literal(items: list[str]) -> str:
    return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"


class Namespace:
    def __init__(self, definitions: tuple[Definition, ...]) -> None:
        self.definitions = definitions
        self.imports: dict[str, None] = {}
        self.blocks: list[str] = []  # each after those that it uses
        self._enumerations: dict[tuple[str, str], Enumeration] = {}  # by module and type
        self._meanings: dict[str, object] = {"triton": Symbol("triton"), "torch": Symbol("torch")}
        self._names: dict[int, str] = {}
        self._finished = 0  # of the definitions in `_names`; the others are being written
        self._taken = reserved() | _SCRIPT_NAMES | _IMPORTED_NAMES | set(vars(builtins))
        self._locals = {
            name for one in definitions if (node := parse_definition(one.source)) for name in references(node)[1]
        }

    @property
    def code(self) -> str:
        return "\n\n\n".join([*(enumeration.code for enumeration in self._enumerations.values()), *self.blocks])

    def expression(self, value: Value) -> str:
        """Python for a compile-time value."""
        match value:
            case Scalar():
                return literal(value.value)
            case Function(index=int(index)) if 0 <= index < len(self.definitions):
                return self.function(index)
            case Symbol():
                return self._qualified(value.module, value.name)
            case Group(type="unread"):
                return "None"
            case Group(type="member"):
                return self._member(value)
            case Group() if _is_enumeration(value):
                return self._enumeration(value)
            case Group():
                return self.group(value, [self.expression(item) for item in value.items])
        raise Incomplete(f"the value {show(value)} cannot be rebuilt")

    def group(self, value: Group, items: list[str]) -> str:
        joined = ", ".join(items)
        if value.type == "tuple":
            return tuple_literal(items)
        if value.type == "list":
            return f"[{joined}]"
        if value.type == "dict":
            return _dict_literal(value.fields or (), items)
        if value.type.startswith("class."):
            attributes = _dict_literal(map(_field, value.fields or ()), items)
            return f"type({identifier(value.type.removeprefix('class.'))!r}, (), {attributes})"
        if value.type.startswith("object."):
            self.imports["from dataclasses import make_dataclass"] = None
            fields = list(map(_field, value.fields or ()))
            return (
                f"make_dataclass({identifier(value.type.removeprefix('object.'))!r}, {fields}, frozen=True)({joined})"
            )
        if value.type.startswith("namedtuple."):
            self.imports["from collections import namedtuple"] = None
            return f"namedtuple({value.type.removeprefix('namedtuple.')!r}, {value.fields!r})({joined})"
        if value.fields:
            joined = ", ".join(f"{identifier(field)}={item}" for field, item in zip(value.fields, items))
        return f"{self.constructor(value)}({joined})"

    def _member(self, member: Group) -> str:
        match member.items:
            case (Group() as enumeration, _, Scalar(type="int") as bits) if _is_enumeration(enumeration):
                return f"{self._enumeration(enumeration)}({bits.value})"
            case (enumeration, Scalar(type="str") as name, *_):
                return f"{self.expression(enumeration)}.{_field(name.text)}"
        raise Incomplete(f"the value {show(member)} cannot be rebuilt")

    def _enumeration(self, value: Group) -> str:
        base, _, name = value.type.removeprefix("enum.").partition(".")
        if base not in (*CLASSES, *MIXINS) or not all(map(_needs_no_definition, value.items)):
            raise Incomplete(f"the enum {name[:60]} cannot be rebuilt")
        key = value.module, value.type
        if key not in self._enumerations:
            self._enumerations[key] = Enumeration(self._claim(name, key), name, base, self._qualified("enum", ""))
        enumeration = self._enumerations[key]
        for member, item in zip(value.fields or (), value.items):
            enumeration.members.setdefault(_field(member), self.expression(item))
        return enumeration.variable

    def constructor(self, value: Group) -> str:
        """A log chooses only among types that describe data."""
        if not re.fullmatch(r"constexpr|pointer_type|namedtuple|\w*(Layout|TensorDescriptor)\w*", value.type):
            raise Incomplete(f"a {value.type[:60]} cannot be rebuilt")
        return self._qualified(value.module, value.type)

    def _qualified(self, module: str, name: str) -> str:
        _check_module(module)
        if module == "triton.language" and name:
            return f"{self._bind('tl', Symbol(module))}.{identifier(name)}"
        return self._bind(name or module.rpartition(".")[2], Symbol(module, name))

    def function(self, index: int, symbol: str | None = None) -> str:
        """Write out a definition and all that it uses; return its name in the script."""
        if index in self._names:
            return self._names[index]
        definition = self.definitions[index]
        node = parse_definition(definition.source)
        if node is None:
            raise Incomplete(f"the source of {definition.name[:60]} is not one whole definition")
        if len(self._names) - self._finished > DEEPEST_CALL:
            raise Incomplete(f"its helpers call one another over {DEEPEST_CALL} deep")
        name = self._names[index] = self._claim(node.name, index)
        source = self._rewrite(definition, node)
        source = re.sub(r"^(def|class)\s+\w+", lambda match: f"{match[1]} {name}", source, count=1)
        self.blocks.append(self._decorator(definition, symbol if symbol != name else None) + source.rstrip())
        self._finished += 1
        return name

    def _rewrite(self, definition: Definition, node: Node) -> str:
        """The definition's source, with each outside name replaced by the script's name for the same thing."""
        renames = []
        for chain in references(node)[0]:
            if definition.scope is None:
                self._assume(dotted(chain[0]))
            elif link := next((link for link in chain if dotted(link) in definition.scope), None):
                written = dotted(link)
                wish = written.rpartition(".")[2]
                name = self._bind(wish, definition.scope[written], bare=isinstance(link, ast.Name))
                if name != written:
                    renames.append(_Rename(link, name))
        return _renamed(definition.source, renames)

    def _assume(self, name: str) -> None:
        if name in _USUAL:
            self.imports[_USUAL[name]] = None
            self._meanings.setdefault(name, Symbol("triton.language") if name == "tl" else name)
        elif name not in _KERNEL_BUILTINS:
            raise Incomplete(f"the log lacks `{name}`, which the kernel uses")

    def _bind(self, wish: str, value: Value, bare: bool = False) -> str:
        """A global name for the value. One that stood `bare` in its function cannot clash with a local there."""
        if isinstance(value, Function) or _is_enumeration(value):
            return self.expression(value)
        name = self._claim(wish, value, bare)
        if isinstance(value, Symbol):
            self.imports[_import_line(value, name)] = None
        elif (line := f"{name} = {self.expression(value)}") not in self.blocks:
            self.blocks.append(line)
        return name

    def _claim(self, wish: str, meaning: object, bare: bool = False) -> str:
        """`wish`, or a numbered form of it, such that the name has no other meaning in the script."""
        name = identifier(wish)
        count = 1
        while self._meanings.get(name) != meaning:
            hidden_by_local = name in self._locals and not (bare and name == wish)
            if name in self._meanings or name in self._taken or hidden_by_local:
                count += 1
                name = f"{wish}_{count}"
            else:
                self._meanings[name] = meaning
        return name

    def _decorator(self, definition: Definition, symbol: str | None) -> str:
        if definition.kind == "plain" and definition.decorators.strip():
            raise Incomplete(f"{definition.name[:60]} has decorators of its own")
        if definition.kind in _DECORATORS:
            return _DECORATORS[definition.kind]
        if definition.kind == "gluon":
            self.imports["from triton.experimental import gluon"] = None
        settings = {
            "noinline": definition.noinline,
            "do_not_specialize": list(definition.unspecialized),
            "do_not_specialize_on_alignment": list(definition.unaligned),
        }
        given = [f"{key}={value!r}" for key, value in settings.items() if value]
        if symbol:
            given.append(f"repr=lambda _: {symbol!r}")
        decorator = "@gluon.jit" if definition.kind == "gluon" else "@triton.jit"
        return f"{decorator}({', '.join(given)})\n" if given else f"{decorator}\n"


def _is_enumeration(value: Value) -> bool:
    return isinstance(value, Group) and value.type.startswith("enum.")


def _needs_no_definition(value: Value) -> bool:
    """Enums come first in a script."""
    if isinstance(value, Group):
        return value.type in ("tuple", "list", "unread") and all(map(_needs_no_definition, value.items))
    return isinstance(value, Scalar | Symbol)


class _Rename(NamedTuple):
    node: ast.expr
    name: str


def _renamed(source: str, renames: list[_Rename]) -> str:
    lines = [line.encode() for line in re.split(r"\r\n|\r|\n", source)]  # a node's columns count bytes
    from_the_end = sorted(renames, key=lambda rename: (rename.node.lineno, rename.node.col_offset), reverse=True)
    for node, name in from_the_end:
        first = node.lineno - 1
        last = (node.end_lineno or node.lineno) - 1
        lines[first : last + 1] = [lines[first][: node.col_offset] + name.encode() + lines[last][node.end_col_offset :]]
    return b"\n".join(lines).decode()


def _import_line(symbol: Symbol, name: str) -> str:
    _check_module(symbol.module)
    line = f"from {symbol.module} import {identifier(symbol.name)}" if symbol.name else f"import {symbol.module}"
    return line if name == (symbol.name or symbol.module) else f"{line} as {name}"


def _check_module(module: str) -> None:
    if not _SAFE_MODULE.fullmatch(module):
        raise Incomplete(f"it needs the module {module[:60]!r}")
