"""Finds the source of a kernel or a helper, and the names that it can see."""

import inspect
import re
import sys
import textwrap
from collections.abc import Mapping
from typing import Any, NamedTuple

from triton.runtime import jit

from tpreport.log_format import Definition, DefinitionKind, Value

_JIT = getattr(jit, "JITCallable", jit.JITFunction)


class Found(NamedTuple):
    definition: Definition
    scope: Mapping[str, Any] | None


def importable(module: object) -> bool:
    top = str(module).partition(".")[0]
    return top != "__main__" and (top == "triton" or top in sys.stdlib_module_names)


def symbol(value: Any) -> Value | None:
    """For a class or a function that a script can import."""
    module = getattr(value, "__module__", None)
    if not importable(module):
        return None
    name = getattr(value, "__name__", "")
    if isinstance(name, str) and getattr(sys.modules.get(str(module)), name, None) is value:
        return {"kind": "symbol", "module": str(module), "name": name}
    return None


def is_aggregate(value: Any) -> bool:
    return isinstance(value, type) and hasattr(value, "__triton_aggregate__")


def is_code(value: Any) -> bool:
    """Any other class is data: its source may hold values that no kernel reads."""
    return isinstance(value, _JIT) or inspect.isfunction(value) or is_aggregate(value)


def find_source(function: Any) -> Found | None:
    try:
        return _source(function)
    except (OSError, TypeError, ValueError):  # how `inspect` says that there is none
        return None


def _source(function: Any) -> Found:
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
        return Found(definition, vars(sys.modules[plain.__module__]))
    if plain is None:
        return Found(definition, None)
    closure = {name: cell.cell_contents for name, cell in zip(plain.__code__.co_freevars, plain.__closure__ or ())}
    return Found(definition, plain.__globals__ | closure)


def _kind(function: Any) -> DefinitionKind:
    if isinstance(function, jit.JITFunction):
        return "gluon" if "gluon" in type(function).__module__ else "jit"
    if isinstance(function, _JIT):
        return "constexpr"
    if is_aggregate(function):
        return "aggregate"
    return "builtin" if hasattr(function, "__triton_builtin__") else "plain"
