"""Looks into the dicts, tuples, objects and classes that hold constants, without running their code."""

import inspect
from types import MemberDescriptorType, ModuleType
from typing import Any

import triton.language as tl

from tpreport.capture.functions import importable, is_code

UNKNOWN = object()  # a value that only running the code would give
MISSING = object()


def unwrapped(value: Any) -> Any:
    while isinstance(value, tl.constexpr):
        value = value.value
    return value


def items_of(value: Any) -> list[Any] | None:
    """None unless it is a sequence."""
    if isinstance(value, tl.tuple):
        return list(value.values)
    return list(value) if isinstance(value, tuple | list) else None


def fields_of(value: Any) -> tuple[str, ...]:
    """The names in a named tuple."""
    return tuple(getattr(value, "_fields", ())) if isinstance(value, tuple) else ()


def is_own_object(value: Any) -> bool:
    """Whether it is one of the program's classes or an instance of one, which a script cannot import."""
    kind = value if isinstance(value, type) else type(value)
    if kind.__name__ in ("SimpleNamespace", "Namespace"):  # the program decides what these hold
        return not isinstance(value, type)
    return not importable(kind.__module__) and not is_code(value) and not isinstance(value, ModuleType)


def attribute(holder: Any, name: str) -> Any:
    """What is stored under the name: MISSING if nothing is, and UNKNOWN if code would work it out."""
    found = inspect.getattr_static(holder, name, MISSING)
    if found is MISSING:
        is_computed = inspect.getattr_static(type(holder), "__getattr__", None) is not None
        return UNKNOWN if is_computed else MISSING
    if isinstance(found, staticmethod):
        return found.__func__
    if isinstance(holder, type | ModuleType) and is_code(found):
        return found
    if isinstance(found, MemberDescriptorType) and not isinstance(holder, type):  # a slot
        return getattr(holder, name, MISSING)
    is_descriptor = hasattr(type(found), "__get__")
    if is_descriptor and found is inspect.getattr_static(type(holder), name, None):  # a method or a property
        return UNKNOWN
    return UNKNOWN if is_descriptor and not is_code(found) else found
