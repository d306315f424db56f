"""Gathers a kernel, its helpers and its constants from many modules into one script's namespace."""

import ast
import builtins
import keyword
import math
import re

from tpreport.model import Definition, Function, Group, Scalar, Symbol, Value
from tpreport.model.values import show
from tpreport.python_source import Node, dotted, parse_definition, references
from tpreport.reproducer.support import reserved

# What a log may make a script import.
_SAFE_MODULE = re.compile(
    r"triton(\.\w+)*|torch|math|operator|functools|itertools|collections|typing|enum|builtins", re.ASCII
)
_SCRIPT_NAMES = {"arguments", "SIGNATURE", "ATTRIBUTES", "GRID", "OPTIONS", "RECORDED", "IR", "namedtuple", "gluon"}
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


def literal(value: int | float | str | None) -> str:
    return f'float("{value}")' if isinstance(value, float) and not math.isfinite(value) else repr(value)


class Namespace:
    def __init__(self, definitions: tuple[Definition, ...]) -> None:
        self.definitions = definitions
        self.imports: dict[str, None] = {}
        self.blocks: list[str] = []  # each after those that it uses
        self._meanings: dict[str, object] = {"triton": Symbol("triton"), "torch": Symbol("torch")}
        self._names: dict[int, str] = {}
        self._taken = reserved() | _SCRIPT_NAMES | set(vars(builtins))
        self._locals = {
            name for one in definitions if (node := parse_definition(one.source)) for name in references(node)[1]
        }

    def expression(self, value: Value) -> str:
        """Python for a compile-time value."""
        match value:
            case Scalar():
                return literal(value.value)
            case Function(index=int(index)) if 0 <= index < len(self.definitions):
                return self.function(index)
            case Symbol():
                return self._qualified(value.module, value.name)
            case Group():
                return self.group(value, [self.expression(item) for item in value.items])
        raise Incomplete(f"the value {show(value)} cannot be rebuilt")

    def group(self, value: Group, items: list[str]) -> str:
        joined = ", ".join(items)
        if value.type in ("tuple", "list"):
            return f"[{joined}]" if value.type == "list" else f"({joined}{',' * (len(items) == 1)})"
        if value.type == "dict":
            return "{" + ", ".join(f"{field!r}: {item}" for field, item in zip(value.fields or (), items)) + "}"
        if value.type.startswith("namedtuple."):
            self.imports["from collections import namedtuple"] = None
            return f"namedtuple({value.type[11:]!r}, {value.fields!r})({joined})"
        if value.fields:
            joined = ", ".join(f"{identifier(field)}={item}" for field, item in zip(value.fields, items))
        return f"{self.constructor(value)}({joined})"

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
        name = self._names[index] = self._claim(node.name, index)
        source = re.sub(
            r"^(def|class)\s+\w+", lambda match: f"{match[1]} {name}", self._rewrite(definition, node), count=1
        )
        self.blocks.append(self._decorator(definition, symbol if symbol != name else None) + source.rstrip())
        return name

    def _rewrite(self, definition: Definition, node: Node) -> str:
        lines = [line.encode() for line in re.split(r"\r\n|\r|\n", definition.source)]
        edits = []
        for chain in references(node)[0]:
            if definition.scope is None:
                self._assume(dotted(chain[0]))
            elif link := next((link for link in chain if dotted(link) in definition.scope), None):
                name = self._bind(
                    dotted(link).rpartition(".")[2], definition.scope[dotted(link)], isinstance(link, ast.Name)
                )
                if name != dotted(link):
                    edits.append(
                        (link.lineno - 1, link.col_offset, (link.end_lineno or 0) - 1, link.end_col_offset, name)
                    )
        for first, start, last, end, name in sorted(edits, reverse=True):
            lines[first : last + 1] = [lines[first][:start] + name.encode() + lines[last][end:]]
        return b"\n".join(lines).decode()

    def _assume(self, name: str) -> None:
        if name in _USUAL:
            self.imports[_USUAL[name]] = None
            self._meanings.setdefault(name, Symbol("triton.language") if name == "tl" else name)
        elif name not in (
            "range",
            "min",
            "max",
            "float",
            "int",
            "len",
            "print",
            "isinstance",
            "getattr",
            "hasattr",
            "list",
        ):
            raise Incomplete(f"the log lacks `{name}`, which the kernel uses")

    def _bind(self, wish: str, value: Value, bare: bool = False) -> str:
        """A global name for the value. One that stood `bare` in its function cannot clash with a local there."""
        if isinstance(value, Function):
            return self.expression(value)
        name = self._claim(wish, value, bare)
        if isinstance(value, Symbol):
            _check_module(value.module)
            tail = "" if name == (value.name or value.module) else f" as {name}"
            start = f"from {value.module} import {identifier(value.name)}" if value.name else f"import {value.module}"
            self.imports[start + tail] = None
        elif (line := f"{name} = {self.expression(value)}") not in self.blocks:
            self.blocks.append(line)
        return name

    def _claim(self, wish: str, meaning: object, bare: bool = False) -> str:
        name, count = identifier(wish), 1
        while self._meanings.get(name) != meaning:
            if name in self._meanings or name in self._taken or (name in self._locals and not (bare and count == 1)):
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
        given = [f"{key}={value!r}" for key, value in settings.items() if value] + [
            f"repr=lambda _: {symbol!r}"
        ] * bool(symbol)
        owner = "gluon" if definition.kind == "gluon" else "triton"
        return f"@{owner}.jit({', '.join(given)})\n".replace("()\n", "\n")


def _check_module(module: str) -> None:
    if not _SAFE_MODULE.fullmatch(module):
        raise Incomplete(f"it needs the module {module[:60]!r}")
