"""File names as IR spells them: two hex digits per byte in MLIR and LLVM IR, three octal ones in assembly."""

import re

_ESCAPE = re.compile(rb'\\([23][0-7]{2})|\\([0-9A-Fa-f]{2})|\\([\\"])')


def unescape(text: str) -> str:
    if "\\" not in text:
        return text
    data = _ESCAPE.sub(lambda m: m[3] or bytes([int(m[1], 8) if m[1] else int(m[2], 16)]), text.encode())
    return data.decode(errors="replace")


def spellings(text: str) -> set[str]:
    """The text as it stands in Python and in each kind of IR."""
    forms = ("\\{:02X}", "\\{:03o}")
    escaped = ("".join(chr(byte) if byte < 128 else form.format(byte) for byte in text.encode()) for form in forms)
    return {text, *escaped}


def files_named(mlir: str) -> tuple[str, ...]:
    return tuple(map(unescape, dict.fromkeys(re.findall(r'loc\("([^"\n]+)":\d', mlir))))
