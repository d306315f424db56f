"""Finds the outside names that a Python definition uses, without running it."""

import ast
from functools import lru_cache

Node = ast.FunctionDef | ast.ClassDef
Chain = list[ast.Name | ast.Attribute]  # `a`, `a.b`, `a.b.c`


@lru_cache(256)
def parse_definition(source: str) -> Node | None:
    """The source's syntax tree, if it is exactly one undecorated function or class."""
    try:
        body = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return body[0] if len(body) == 1 and isinstance(body[0], Node) and not body[0].decorator_list else None


@lru_cache(256)
def references(node: Node) -> tuple[list[Chain], set[str]]:
    """Each use of a name that the definition does not bind, with the attributes taken from it; and the bound names."""
    bound: set[str] = set()
    inside, outside = _chains(node.body, bound), _chains(_header(node), bound)
    return outside + [chain for chain in inside if dotted(chain[0]) not in bound], bound


def dotted(node: ast.expr) -> str:
    return f"{dotted(node.value)}.{node.attr}" if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def _header(node: Node) -> list[ast.AST]:
    return [node.args, *filter(None, [node.returns])] if isinstance(node, ast.FunctionDef) else list(node.bases)


def _chains(roots: list[ast.stmt] | list[ast.AST], bound: set[str]) -> list[Chain]:
    chains: list[Chain] = []
    pending: list[object] = list(roots)
    while pending:
        node, chain = pending.pop(), Chain()
        while isinstance(node, ast.Attribute):
            chain.insert(0, node)
            node = node.value
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Load):
                chains.append([node, *chain])
            else:
                bound.add(node.id)
        elif isinstance(node, list):
            pending += node
        elif isinstance(node, ast.AST) and not isinstance(node, ast.Constant):
            if isinstance(node, ast.arg):
                bound.add(node.arg)
            pending += [getattr(node, field, None) for field in node._fields]
    return chains[::-1]
