"""Follows a kernel's constants through its source and its helpers, without running them.

An expression gives a list of the values that it may have. Every branch counts as taken. A value that goes anywhere
that is not followed here escapes, and then nothing is known of what is read of it.
"""

import ast
import builtins
import enum
import inspect
from collections.abc import Iterable, Mapping
from typing import Any

import triton.language as tl

from tpreport.capture.functions import find_source, is_code, symbol
from tpreport.capture.holders import UNKNOWN, items_of, unwrapped
from tpreport.capture.reads import Reads
from tpreport.python_source import Node, parse_definition, references

_LONGEST_UNROLLED = 64  # Python has one object for each number this small, so ids tell them apart

type Values = list[Any]


def kernel_reads(kernel: Any, arguments: Mapping[str, Any]) -> Reads:
    flow = _Flow()
    flow.call(kernel, [], {name: [unwrapped(value)] for name, value in arguments.items()})
    return flow.reads


class _Flow:
    def __init__(self) -> None:
        self.reads = Reads()
        self._calls: dict[object, _Call] = {}  # by the ids of the function and its arguments
        self._escaped: dict[int, Any] = {}

    def escape(self, values: Iterable[Any]) -> Values:
        for value in values:
            if id(value) in self._escaped or isinstance(value, enum.Enum):  # a member is rebuilt whole
                continue
            self._escaped[id(value)] = value
            self.reads.lose_track(value)
            if is_code(value):
                self.escape(self.call(value, [], None))
            self.escape(map(unwrapped, items_of(value) or ()))
        return [UNKNOWN]

    def call(self, function: Any, positional: list[Values], named: dict[str, Values] | None) -> Values:
        """What it may return. Without `named`, nothing is known of the arguments."""
        given = [*positional, *(named or {}).values()]
        key = id(function), named is None, tuple(named or ()), tuple(tuple(map(id, values)) for values in given)
        if call := self._calls.get(key):
            call.is_recursive |= call.is_running
            return [UNKNOWN] if call.is_running else call.results
        found = find_source(function) if is_code(function) and not symbol(function) else None
        node = parse_definition(found.definition["source"]) if found else None
        if found is None or found.scope is None or node is None:
            return self.escape(value for values in given for value in values)
        call = self._calls[key] = _Call(self, node, found.scope, given)
        call.run(positional, named)
        return call.results


class _Call(ast.NodeVisitor):
    """One function with one set of arguments."""

    def __init__(self, flow: _Flow, node: Node, scope: Mapping[str, Any], given: list[Values]) -> None:
        self.flow = flow
        self.reads = flow.reads
        self.node = node
        self.scope = scope
        self.given = given  # held, so that their ids stay their own
        self.variables: dict[str, dict[int, Any]] = {}
        self.results: Values = []
        self.is_running = True
        self.is_recursive = False
        self.is_nested = False
        self.has_learnt = True

    def run(self, positional: list[Values], named: dict[str, Values] | None) -> None:
        if isinstance(self.node, ast.ClassDef):  # its methods are called in ways that are not followed
            self.flow.escape(value for values in self.given for value in values)
            self.flow.escape(value for base in self.node.bases for value in self.visit(base))
            self.is_nested = True
            self.results = [UNKNOWN]
            arguments = {}
        else:
            arguments = self._arguments(self.node.args, positional, named)
        self.variables = {name: {} for name in references(self.node).bound}
        for name, values in arguments.items():
            self._bind(name, values)
        while self.has_learnt:  # in a loop, a line may use what a later one assigns
            self.has_learnt = False
            for statement in self.node.body:
                self.visit(statement)
        self.results = _distinct(self.results) or [UNKNOWN]
        self.is_running = False
        if self.is_recursive:
            self.flow.escape(self.results)

    def _arguments(
        self, header: ast.arguments, positional: list[Values], named: dict[str, Values] | None
    ) -> dict[str, Values]:
        names = [one.arg for one in (*header.posonlyargs, *header.args)]
        keywords = [one.arg for one in header.kwonlyargs]
        rest = [one.arg for one in (header.vararg, header.kwarg) if one]
        arguments: dict[str, Values] = {name: [UNKNOWN] for name in (*names, *keywords, *rest)}
        for name, default in (*zip(reversed(names), reversed(header.defaults)), *zip(keywords, header.kw_defaults)):
            if default:
                arguments[name] = self.visit(default)
        for parameter in (*header.posonlyargs, *header.args, *header.kwonlyargs):
            if parameter.annotation:
                self.visit(parameter.annotation)
        if named is None:
            return {name: [*values, UNKNOWN] for name, values in arguments.items()}
        for values in positional[len(names) :]:
            self.flow.escape(values)
        arguments |= zip(names, positional)
        for name, values in named.items():
            if name in names or name in keywords:
                arguments[name] = values
            else:
                self.flow.escape(values)
        return arguments

    def _bind(self, name: str, values: Values) -> None:
        known = self.variables.setdefault(name, {})
        for value in values:
            if id(value) not in known:
                known[id(value)] = value
                self.has_learnt = True

    def _assign(self, target: ast.expr, values: Values) -> None:
        if isinstance(target, ast.Name) and not self.is_nested:
            self._bind(target.id, values)
        elif isinstance(target, ast.Tuple) and not any(isinstance(one, ast.Starred) for one in target.elts):
            for value in values:
                items = self.reads.every_item(value)
                for index, element in enumerate(target.elts):
                    self._assign(element, [items[index]] if len(items) == len(target.elts) else [UNKNOWN])
        else:
            self.flow.escape(values)
            self.visit(target)

    def _every_item(self, sequences: ast.expr) -> Values:
        if steps := self._steps(sequences):
            return steps
        return [item for sequence in self.visit(sequences) for item in self.reads.every_item(sequence)]

    def _steps(self, loop: ast.expr) -> Values:
        """Those of a short `range(N)` or `tl.static_range(N)`, which may be positions in a tuple."""
        match loop:
            case ast.Call(func=ast.Name(id="range") | ast.Attribute(attr="static_range"), args=[end], keywords=[]):
                match self.visit(end):
                    case [int(count)] if count <= _LONGEST_UNROLLED:
                        return list(range(count))
        return []

    def _items(self, holders: Values, keys: Values) -> Values:
        found = []
        for holder in holders:
            for key in keys:
                parts = self.reads.item(holder, key)
                found += self.flow.escape([holder]) if parts is None else parts
        return _distinct(found)

    def _attributes(self, holders: Values, names: Values) -> Values:
        found = []
        for holder in holders:
            for name in names:
                parts = self.reads.attribute(holder, name) if type(name) is str else None
                if type(name) is str and name == "value":  # in a kernel this only unwraps a constexpr
                    found += [holder, *(parts or ())]
                elif parts is None:
                    found += self._computed_attribute(holder, name)
                else:
                    found += parts
        return _distinct(found)

    def _computed_attribute(self, holder: Any, name: Any) -> Values:
        """A script cannot have a property, but the fields that it reads still tell variants apart."""
        found = inspect.getattr_static(type(holder), name, None) if type(name) is str else None
        if isinstance(found, property):
            self.flow.escape(self.flow.call(found.fget, [[holder]], {}))
        return self.flow.escape([holder])

    def generic_visit(self, node: ast.AST) -> Values:
        for child in ast.iter_child_nodes(node):
            self.flow.escape(self.visit(child))
        return [UNKNOWN]

    def visit_Constant(self, node: ast.Constant) -> Values:
        return [node.value]

    def visit_Name(self, node: ast.Name) -> Values:
        if not isinstance(node.ctx, ast.Load):
            self._bind(node.id, [UNKNOWN])
        if node.id in self.variables:
            return list(self.variables[node.id].values())
        return [unwrapped(self.scope.get(node.id, vars(builtins).get(node.id, UNKNOWN)))]

    def visit_arg(self, node: ast.arg) -> Values:
        self._bind(node.arg, [UNKNOWN])
        return []

    def visit_Attribute(self, node: ast.Attribute) -> Values:
        return self._attributes(self.visit(node.value), [node.attr])

    def visit_Subscript(self, node: ast.Subscript) -> Values:
        keys = self.visit(node.slice)
        self.flow.escape(keys)
        return self._items(self.visit(node.value), keys)

    def visit_IfExp(self, node: ast.IfExp) -> Values:
        self.flow.escape(self.visit(node.test))
        return _distinct([*self.visit(node.body), *self.visit(node.orelse)])

    def visit_Compare(self, node: ast.Compare) -> Values:
        match node:
            case ast.Compare(ops=[ast.Is() | ast.IsNot()], comparators=[ast.Constant()]):
                self.visit(node.left)
            case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[right]):
                keys = self.visit(node.left)
                self.flow.escape(keys)
                for holder in self.visit(right):
                    if isinstance(holder, dict):
                        self._ask_for(holder, keys)
                    else:
                        self.flow.escape(self.reads.every_item(holder))
            case _:
                self.generic_visit(node)
        return [UNKNOWN]

    def _ask_for(self, holder: dict[Any, Any], keys: Values) -> None:
        for key in keys:
            if type(key) is str:
                self.reads.asked(holder).add(key)
            else:
                self.flow.escape([holder])

    def visit_Assign(self, node: ast.Assign) -> Values:
        values = self.visit(node.value)
        for target in node.targets:
            self._assign(target, values)
        return []

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Values:
        if node.value:
            self._assign(node.target, self.visit(node.value))
        return []

    def visit_For(self, node: ast.For) -> Values:
        self._assign(node.target, self._every_item(node.iter))
        for statement in (*node.body, *node.orelse):
            self.visit(statement)
        return []

    def visit_comprehension(self, node: ast.comprehension) -> Values:
        self._assign(node.target, self._every_item(node.iter))
        for condition in node.ifs:
            self.flow.escape(self.visit(condition))
        return []

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Values:
        was_nested, self.is_nested = self.is_nested, True
        self.generic_visit(node)
        self.is_nested = was_nested
        return []

    def visit_Return(self, node: ast.Return) -> Values:
        values = self.visit(node.value) if node.value else [None]
        self.results += self.flow.escape(values) if self.is_nested else values
        return []

    def visit_Call(self, node: ast.Call) -> Values:
        if any(isinstance(one, ast.Starred) for one in node.args) or any(not one.arg for one in node.keywords):
            return self.generic_visit(node)
        positional = [self.visit(argument) for argument in node.args]
        named = {str(keyword.arg): self.visit(keyword.value) for keyword in node.keywords}
        found = []
        if isinstance(node.func, ast.Attribute) and node.func.attr == "get" and positional:
            holders = self.visit(node.func.value)
            if dicts := [holder for holder in holders if isinstance(holder, dict)]:
                default = positional[1] if len(positional) > 1 else [None]
                found += self._items(dicts, positional[0]) + default
            functions = self._attributes([holder for holder in holders if not isinstance(holder, dict)], ["get"])
        else:
            functions = self.visit(node.func)
        for function in functions:
            found += self._result(function, positional, named)
        return _distinct(found)

    def _result(self, function: Any, positional: list[Values], named: dict[str, Values]) -> Values:
        if function is tl.constexpr and positional:
            return positional[0]
        if function is getattr and len(positional) > 1:
            holders, names, *default = positional
            return self._attributes(holders, names) + [value for values in default for value in values]
        if function is hasattr and len(positional) > 1:
            self._attributes(positional[0], positional[1])
            return [UNKNOWN]
        if function is len and positional:
            return [length for value in positional[0] for length in self._length(value)]
        if not is_code(function):
            self.flow.escape([function])
        return self.flow.call(function, positional, named)

    def _length(self, value: Any) -> Values:
        items = items_of(value)
        if items is None:
            return self.flow.escape([value])
        return [len(items) if len(items) <= _LONGEST_UNROLLED else UNKNOWN]


def _distinct(values: Values) -> Values:
    return list({id(value): value for value in values}.values())
