"""Picks from the runtime the definitions and imports that one script needs."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

_HERE = Path(__file__).parent
_WORD = re.compile(r"(?<![\w.])[A-Za-z_]\w*")
_NOT_CODE = re.compile(r'""".*?"""|#.*|"[^"{\n]*"')  # docstrings, comments and plain strings


class Support(NamedTuple):
    imports: list[str]
    code: str


class _Runtime(NamedTuple):
    """Each by the name that it binds."""

    imports: dict[str, str]
    definitions: dict[str, str]


@cache
def _runtime() -> _Runtime:
    """The files are formatted, so two blank lines part definitions."""
    runtime = _Runtime({}, {})
    for file in ("runtime.py", "fingerprint.py"):
        head, *blocks = (_HERE / file).read_text(encoding="utf-8").split("\n\n\n")
        for line in re.findall(r"(?m)^(?:import |from (?!tpreport)).*", head):
            runtime.imports[line.split()[-1]] = line
        for block in blocks:
            name = re.findall(r"(?m)^(?:def|class) (\w+)", block)[0]
            runtime.definitions[name] = block.strip()
    return runtime


def reserved() -> set[str]:
    return {*_runtime().imports, *_runtime().definitions}


@cache
def support(wanted: frozenset[str]) -> Support:
    """For these names and all that they use."""
    runtime = _runtime()
    needed = set()
    pending = list(wanted)
    while pending:
        name = pending.pop()
        if name not in needed:
            needed.add(name)
            pending += _WORD.findall(_NOT_CODE.sub("", runtime.definitions.get(name, "")))
    return Support(
        imports=[line for name, line in runtime.imports.items() if name in needed],
        code="\n\n\n".join(code for name, code in runtime.definitions.items() if name in needed),
    )
