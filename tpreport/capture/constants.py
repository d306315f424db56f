"""Describes compile-time values, and collects the source of every function that they lead to."""

import dataclasses
import enum
import inspect
import re
import sys
import textwrap
from collections.abc import Mapping
from types import ModuleType
from typing import Any

import triton.language as tl
from triton.runtime import jit

from tpreport.log_format import Definition, DefinitionKind, Value
from tpreport.python_source import Node, dotted, parse_definition, references

_JIT = getattr(jit, "JITCallable", jit.JITFunction)
DEEPEST = 16


def scalar(value: Any) -> Value:
    for kind in (bool, int, float, str):
        if isinstance(value, kind):
            return {"kind": "scalar", "type": kind.__name__, "text": str(kind(value))}
    return {"kind": "scalar", "type": "none", "text": "None"}


def importable(module: object) -> bool:
    top = str(module).partition(".")[0]
    return top == "triton" or top in sys.stdlib_module_names - {"__main__"}


def tuple_type(value: Any) -> tuple[str, tuple[str, ...] | None]:
    if fields := getattr(value, "_fields", None):
        return f"namedtuple.{type(value).__name__}", tuple(fields)
    return "list" if isinstance(value, list) else "tuple", None


class Constants:
    """With `follow`, each function met is added to `definitions` together with what its outside names mean."""

    def __init__(self, follow: bool) -> None:
        self.follow = follow
        self.definitions: list[Definition] = []
        self._indices: dict[int, int] = {}

    def describe(self, value: Any, depth: int = 0) -> Value:
        def group(kind: str, items: Any, fields: Any = None, module: str = "") -> Value:
            described = [self.describe(item, depth + 1) for item in items]
            return {"kind": "group", "type": kind, "items": described, "fields": fields, "module": module}

        home = type(value).__module__
        if depth > DEEPEST:
            return _opaque(value)
        if isinstance(value, enum.Enum) and not isinstance(value, int):
            return _opaque(value)
        if value is None or isinstance(value, bool | int | float | str):
            return scalar(value)
        if isinstance(value, tl.constexpr):
            return group("constexpr", [value.value], module="triton.language")
        if isinstance(value, tuple | list | tl.tuple):
            kind, fields = tuple_type(value)
            items = value.values if isinstance(value, tl.tuple) else value
            return group(kind, items, fields)
        if isinstance(value, dict) and all(isinstance(key, str) for key in value):
            return group("dict", value.values(), tuple(value))
        if isinstance(value, tl.pointer_type):
            return group("pointer_type", [value.element_ty], module="triton.language")
        if type(value) is tl.dtype or (home, type(value).__name__) == ("torch", "dtype"):
            module, _, name = repr(value).rpartition(".")
            return {"kind": "symbol", "module": module, "name": name}
        if isinstance(value, ModuleType):
            return {"kind": "symbol", "module": value.__name__} if importable(value.__name__) else _opaque(value)
        if symbol := _symbol(value):
            return symbol
        if isinstance(value, type) and issubclass(value, tuple) and hasattr(value, "_fields"):
            return group("namedtuple", [value.__name__, value._fields], module="collections")
        if isinstance(value, _JIT) or inspect.isfunction(value) or isinstance(value, type):
            return self._function(value)
        if dataclasses.is_dataclass(value) and not isinstance(value, type) and importable(home):
            fields = tuple(field.name for field in dataclasses.fields(value) if field.init)
            return group(type(value).__name__, [getattr(value, field) for field in fields], fields, home)
        return _opaque(value)

    def _function(self, function: Any) -> Value:
        index = self.define(function) if self.follow else None
        return {"kind": "function", "name": function.__name__, "index": index}

    def define(self, function: Any) -> int | None:
        if id(function) in self._indices:
            return self._indices[id(function)]
        try:
            definition, scope = _source(function)
        except (OSError, TypeError, ValueError):
            return None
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


def _resolve(chain: list[Any], scope: Mapping[str, Any]) -> tuple[str, Any]:
    """Follow attributes through the user's modules and classes, which a script cannot import."""
    link, value = chain[0], scope[chain[0].id]
    for attribute in chain[1:]:
        home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        # A class named directly stays a class: Triton treats that differently from its attribute.
        holder = isinstance(value, ModuleType) or (isinstance(value, type) and link is not chain[0])
        container = holder and not importable(home) and not _is_aggregate(value)
        if not container or not hasattr(value, attribute.attr):
            break
        link, value = attribute, getattr(value, attribute.attr)
    return dotted(link), value


def _is_aggregate(value: Any) -> bool:
    return isinstance(value, type) and hasattr(value, "__triton_aggregate__")


def _symbol(value: Any) -> Value | None:
    module, name = getattr(value, "__module__", None), getattr(value, "__name__", "")
    if isinstance(name, str) and importable(module) and getattr(sys.modules.get(str(module)), name, None) is value:
        return {"kind": "symbol", "module": str(module), "name": name}
    return None


def _opaque(value: Any) -> Value:
    """An unknown object's `repr` may read tensors or hold secrets, so only an enum's is used."""
    return {"kind": "opaque", "type": type(value).__name__, "text": str(value) if isinstance(value, enum.Enum) else ""}


def _source(function: Any) -> tuple[Definition, Mapping[str, Any] | None]:
    """A JIT function's text is the one that it was created from: the file may have changed since."""
    is_jit = isinstance(function, _JIT)
    plain = function.fn if is_jit else inspect.unwrap(function)
    if is_jit and getattr(function, "raw_src", None):
        lines, first = function.raw_src, function.starting_line_number
    else:
        lines, first = inspect.getsourcelines(plain)
    text = textwrap.dedent("".join(lines))
    start = re.search(r"^(def|class)\s", text, re.MULTILINE)
    if not start:
        raise ValueError("not a definition")
    decorators = text[: start.start()]
    definition: Definition = {
        "name": function.__name__,
        "file": inspect.getfile(plain) if plain else getattr(function, "file_name", ""),
        "line": first + decorators.count("\n"),
        "source": function.src if is_jit else text[start.start() :],
        "decorators": decorators,
        "kind": _kind(function),
    }
    if isinstance(function, jit.JITFunction):
        definition["noinline"] = bool(function.noinline)
        definition["unspecialized"] = [param.name for param in function.params if param.do_not_specialize]
        definition["unaligned"] = [param.name for param in function.params if param.do_not_specialize_on_alignment]
    if isinstance(plain, type):
        return definition, vars(sys.modules[plain.__module__])
    if plain is None:
        return definition, None
    closure = {name: cell.cell_contents for name, cell in zip(plain.__code__.co_freevars, plain.__closure__ or ())}
    return definition, plain.__globals__ | closure


def _kind(function: Any) -> DefinitionKind:
    if isinstance(function, jit.JITFunction):
        return "gluon" if "gluon" in type(function).__module__ else "jit"
    if isinstance(function, _JIT):
        return "constexpr"
    if _is_aggregate(function):
        return "aggregate"
    return "builtin" if hasattr(function, "__triton_builtin__") else "plain"
