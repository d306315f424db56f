"""Which of a kernel's constexprs give its tiles their shapes, from its source."""

import ast
import warnings
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from tpreport.model import Definition

# By function: the position and the keyword of each argument that becomes a shape.
_SHAPE_ARGUMENTS = {
    "arange": {0: "start", 1: "end"},
    "zeros": {0: "shape"},
    "full": {0: "shape"},
    "make_block_ptr": {4: "block_shape"},
    "make_tensor_descriptor": {3: "block_shape"},
    "allocate_shared_memory": {1: "shape"},
    "allocate_tensor_memory": {1: "shape"},
}
# Likewise for the size of the pieces in which an axis is walked.
_STEP_ARGUMENTS = {"range": {2: "step"}, "static_range": {2: "step"}, "cdiv": {1: "div"}, "advance": {1: "offsets"}}


class SizeConstants(NamedTuple):
    """Names in the kernel."""

    shaping: frozenset[str]
    stepping: frozenset[str]  # a loop or the grid advances by these, so that a smaller value still covers everything


class _Name(NamedTuple):
    function: str
    name: str


@lru_cache(64)
def _parse(source: str) -> ast.FunctionDef | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return next((node for node in body if isinstance(node, ast.FunctionDef)), None)


def size_constants(definitions: tuple[Definition, ...]) -> SizeConstants | None:
    """None if the kernel's source is not at hand."""
    kernel = _parse(definitions[0].source) if definitions else None
    if kernel is None:
        return None
    helpers = filter(None, (_parse(definition.source) for definition in definitions[1:]))
    flow = _Flow({function.name: function for function in (*helpers, kernel)})
    return SizeConstants(flow.origins(flow.shapes, kernel.name), flow.origins(flow.steps, kernel.name))


class _Flow:
    """What each name is computed from, through assignments and calls."""

    def __init__(self, functions: dict[str, ast.FunctionDef]) -> None:
        self.shapes: set[_Name] = set()
        self.steps: set[_Name] = set()
        self._functions = functions
        self._inputs: dict[_Name, set[_Name]] = defaultdict(set)
        for name, function in functions.items():
            counters = _counters(function)
            for node in ast.walk(function):
                self._read(name, node, counters)

    def origins(self, names: set[_Name], function: str) -> frozenset[str]:
        """The names of one function that any of these depend on."""
        seen = set(names)
        waiting = list(names)
        while waiting:
            fresh = self._inputs[waiting.pop()] - seen
            seen |= fresh
            waiting += fresh
        return frozenset(found.name for found in seen if found.function == function)

    def _read(self, function: str, node: ast.AST, counters: set[str]) -> None:
        for target, value in _assignments(node):
            self._inputs[_Name(function, target)] |= _names(function, value)
        if isinstance(node, ast.Call):
            self._read_call(function, node)
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
            for factor, other in ((node.left, node.right), (node.right, node.left)):
                if _is_counter(other, counters):
                    self.steps |= _names(function, factor)

    def _read_call(self, function: str, call: ast.Call) -> None:
        callee = _callee(call)
        for argument in _arguments(call, _SHAPE_ARGUMENTS.get(callee, {})).values():
            self.shapes |= _names(function, argument)
        for argument in _arguments(call, _STEP_ARGUMENTS.get(callee, {})).values():
            self.steps |= _names(function, argument)
        if callee in self._functions:
            parameters = dict(enumerate(parameter.arg for parameter in self._functions[callee].args.args))
            for parameter, argument in _arguments(call, parameters).items():
                self._inputs[_Name(callee, parameter)] |= _names(function, argument)


def _callee(call: ast.Call) -> str:
    if isinstance(call.func, ast.Attribute):
        return call.func.attr
    return call.func.id if isinstance(call.func, ast.Name) else ""


def _arguments(call: ast.Call, wanted: dict[int, str]) -> dict[str, ast.expr]:
    by_position = {wanted[at]: argument for at, argument in enumerate(call.args) if at in wanted}
    by_keyword = {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
    return by_position | {name: by_keyword[name] for name in wanted.values() if name in by_keyword}


def _assignments(node: ast.AST) -> list[tuple[str, ast.expr]]:
    match node:
        case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
            return [(target.id, value) for target, value in zip(targets, values) if isinstance(target, ast.Name)]
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            return [(name, value)]
        case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
            return [(name, value)]
    return []


def _names(function: str, expression: ast.expr) -> set[_Name]:
    """Those whose values go into an expression. What `x.shape` or a condition mentions does not."""
    found = set()
    waiting: list[ast.AST] = [expression]
    while waiting:
        match node := waiting.pop():
            case ast.Name():
                found.add(_Name(function, node.id))
            case ast.IfExp():
                waiting += [node.body, node.orelse]
            case ast.Attribute():
                pass
            case _:
                waiting += ast.iter_child_nodes(node)
    return found


def _counters(function: ast.FunctionDef) -> set[str]:
    """The scalars that count programs or trips of a loop."""
    counters = set()
    statements = [node for node in ast.walk(function) if isinstance(node, ast.stmt)]
    for statement in sorted(statements, key=lambda node: node.lineno):
        if isinstance(statement, ast.For) and isinstance(statement.target, ast.Name):
            counters.add(statement.target.id)
        for target, value in _assignments(statement):
            if _is_counter(value, counters):
                counters.add(target)
    return counters


def _is_counter(expression: ast.expr, counters: set[str]) -> bool:
    parts = list(ast.walk(expression))
    calls = {_callee(part) for part in parts if isinstance(part, ast.Call)}
    if "arange" in calls or any(isinstance(part, ast.Subscript) for part in parts):
        return False
    return "program_id" in calls or any(isinstance(part, ast.Name) and part.id in counters for part in parts)
