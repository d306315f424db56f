"""Finds the outside names that a Python definition uses, without running it."""

import ast
from functools import lru_cache
from typing import NamedTuple

Node = ast.FunctionDef | ast.ClassDef
Chain = list[ast.Name | ast.Attribute]  # `a`, `a.b`, `a.b.c`


class References(NamedTuple):
    outside: list[Chain]  # each use of a name that the definition does not bind, with the attributes taken from it
    bound: set[str]


@lru_cache(256)
def parse_definition(source: str) -> Node | None:
    """The source's syntax tree, if it is exactly one undecorated function or class."""
    try:
        body = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    if len(body) == 1 and isinstance(body[0], Node) and not body[0].decorator_list:
        return body[0]
    return None


@lru_cache(256)
def references(node: Node) -> References:
    bound: set[str] = set()
    in_body = _chains(node.body, bound)
    in_header = _chains(_header(node), bound)  # evaluated outside the definition, so its names hide none of these
    unbound = [chain for chain in in_body if dotted(chain[0]) not in bound]
    return References(in_header + unbound, bound)


def dotted(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _header(node: Node) -> list[ast.AST]:
    if isinstance(node, ast.ClassDef):
        return list(node.bases)
    return [node.args, node.returns] if node.returns else [node.args]


def _chains(roots: list[ast.stmt] | list[ast.AST], bound: set[str]) -> list[Chain]:
    """Every name that is read. Those that are written are added to `bound`."""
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
