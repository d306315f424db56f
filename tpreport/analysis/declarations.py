"""What a kernel's Python source says: who wrote it, what it is tuned by, and which constants it cannot do without."""

import ast
import re

from tpreport.model import Variant
from tpreport.python_source import dotted, parse_definition

_GENERATED_NAME = re.compile(r"triton_(poi|red|per|tem|for|spl|unk)_")
_AUTOTUNE_KEY = re.compile(r"""\bkey\s*=\s*[\[(]((?:\s*["']\w+["']\s*+,?)+)\s*[\])]""")

# Functions that take a run-time value in each positional argument.
_TAKE_RUN_TIME_VALUES = {"load", "store", "where", "cdiv", "range", "minimum", "maximum"}
_VALUE_KEYWORDS = ("mask", "other", "value")
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.BitAnd, ast.BitOr)


def is_inductors(variant: Variant) -> bool:
    """Whether Inductor compiles and tunes the kernel, whoever wrote it."""
    return bool(variant.definitions) and "triton_heuristics." in variant.definitions[0].decorators


def is_generated(variant: Variant) -> bool:
    """Whether Inductor wrote the kernel, so that its user cannot edit it. It also wraps the user's own kernels."""
    if is_inductors(variant):
        return "user_autotune" not in variant.definitions[0].decorators
    return bool(_GENERATED_NAME.match(variant.name))


def autotune_key(variant: Variant) -> list[str]:
    """The arguments in `@triton.autotune(key=[...])`, if they are spelt out there."""
    match = _AUTOTUNE_KEY.search(variant.definitions[0].decorators) if variant.definitions else None
    return re.findall(r"\w+", match[1]) if match else []


def can_pass_at_run_time(variant: Variant, name: str) -> bool:
    """Whether a `tl.constexpr` parameter is only computed with. A shape, a branch or a helper may need a constant."""
    kernel = parse_definition(variant.definitions[0].source) if variant.definitions else None
    if kernel is None or not name.isidentifier():
        return False
    parents = {child: node for node in ast.walk(kernel) for child in ast.iter_child_nodes(node)}
    uses = [node for node in parents if isinstance(node, ast.Name) and node.id == name]
    return all(_is_only_computed_with(use, parents) for use in uses)


def _is_only_computed_with(node: ast.AST, parents: dict[ast.AST, ast.AST]) -> bool:
    parent = parents[node]
    while _passes_value_on(parent, node):
        node, parent = parent, parents[parent]
    if isinstance(parent, ast.For):
        return node is parent.iter
    return isinstance(parent, ast.Assign | ast.AugAssign | ast.Expr)


def _passes_value_on(node: ast.AST, operand: ast.AST) -> bool:
    match node:
        case ast.BinOp():
            return isinstance(node.op, _ARITHMETIC)
        case ast.Subscript():
            return operand is node.value
        case ast.Call(func=ast.Name(id="min" | "max")):
            return True
        case ast.Call():
            return dotted(node.func).rpartition(".")[2] in _TAKE_RUN_TIME_VALUES
        case ast.keyword():
            return node.arg in _VALUE_KEYWORDS
    return isinstance(node, ast.Compare | ast.UnaryOp)
