"""Finds a kernel's definition in the Python that tritonparse recorded, which may be a whole file."""

import ast
import re
import textwrap
from typing import Annotated

from msgspec import Meta, Struct

from tpreport.model import Definition
from tpreport.python_source import parse_definition

_HEADER = re.compile(r".*?\)\s*(->[^:]*)?:[ \t]*(#[^\n]*)?\n", re.DOTALL)
_Line = Annotated[int, Meta(ge=-1, lt=1 << 31)]


class PythonSource(Struct):
    file_path: str = ""
    start_line: _Line = 1
    code: str = ""
    function_start_line: _Line | None = None  # set when the code is a whole file


def definition_in(source: PythonSource, symbol: str) -> Definition:
    first = source.function_start_line or source.start_line
    lines = source.code.splitlines(keepends=True)[max(first - source.start_line, 0) :]
    text = textwrap.dedent("".join(_one_function(lines)))
    start = re.search(r"^def\s+(?P<name>\w+)", text, re.MULTILINE)
    if not start:
        return Definition(symbol, source.file_path, first, text)
    decorators = text[: start.start()]
    return Definition(
        name=start["name"],
        file=source.file_path,
        line=first + decorators.count("\n"),
        source=text[start.start() :],
        decorators=decorators,
        kind="gluon" if "gluon.jit" in decorators else "jit",
    )


def parameter_names(definition: Definition) -> list[str]:
    """Parsing the header alone is several times quicker, where its end can be found."""
    header = _HEADER.match(definition.source)
    node = parse_definition(header[0] + " pass") if header else None
    node = node or parse_definition(definition.source)
    if not isinstance(node, ast.FunctionDef):
        return []
    return [argument.arg for argument in node.args.posonlyargs + node.args.args + node.args.kwonlyargs]


def _one_function(lines: list[str]) -> list[str]:
    """The lines up to the next definition at the first one's level."""
    indent = None
    for index, line in enumerate(lines):
        if indent is None:
            if line.lstrip().startswith("def "):
                indent = line[: len(line) - len(line.lstrip())]
        elif line.startswith((f"{indent}def ", f"{indent}@", f"{indent}class ", f"{indent}if __name__")):
            return lines[:index]
    return lines
