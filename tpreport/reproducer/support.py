"""Picks from the runtime the definitions and imports that one script needs."""

import re
from functools import cache
from pathlib import Path

_HERE = Path(__file__).parent
_WORD = re.compile(r"(?<![\w.])[A-Za-z_]\w*")


@cache
def _pieces() -> tuple[dict[str, str], dict[str, str]]:
    """Imports and top-level definitions by name. The files are formatted, so two blank lines part definitions."""
    imports: dict[str, str] = {}
    definitions: dict[str, str] = {}
    for file in ("runtime.py", "fingerprint.py"):
        head, *blocks = (_HERE / file).read_text(encoding="utf-8").split("\n\n\n")
        imports |= {line.split()[-1]: line for line in head.split("\n") if re.match(r"import |from (?!tpreport)", line)}
        definitions |= {re.findall(r"(?m)^(?:def|class) (\w+)", block)[0]: block.strip() for block in blocks}
    return imports, definitions


def reserved() -> set[str]:
    imports, definitions = _pieces()
    return {*imports, *definitions}


@cache
def support(wanted: frozenset[str]) -> tuple[list[str], str]:
    """The import lines and the code for these names and all that they use."""
    imports, definitions = _pieces()
    needed, pending = set(), list(wanted)
    while pending:
        if (name := pending.pop()) not in needed:
            needed.add(name)
            pending += _WORD.findall(re.sub(r'""".*?"""|#.*|"[^"{\n]*"', "", definitions.get(name, "")))
    lines = [line for name, line in imports.items() if name in needed]
    return lines, "\n\n\n".join(code for name, code in definitions.items() if name in needed)
