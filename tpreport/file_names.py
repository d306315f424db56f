"""File names as IR spells them: two hex digits per byte in MLIR and LLVM IR, three octal ones in assembly."""

import re

_ESCAPE = re.compile(rb'\\(?:(?P<octal>[23][0-7]{2})|(?P<hex>[0-9A-Fa-f]{2})|(?P<itself>[\\"]))')


def base_name(file: str) -> str:
    return file.rpartition("/")[2]


def unescape(text: str) -> str:
    if "\\" not in text:
        return text
    return _ESCAPE.sub(_escaped_byte, text.encode(errors="replace")).decode(errors="replace")


def _escaped_byte(escape: re.Match[bytes]) -> bytes:
    if escape["octal"]:
        return bytes([int(escape["octal"], 8)])
    if escape["hex"]:
        return bytes([int(escape["hex"], 16)])
    return escape["itself"]


def spellings(text: str) -> set[str]:
    """The text as it stands in Python and in each kind of IR."""
    return {text, _escape(text, "\\{:02X}"), _escape(text, "\\{:03o}")}


def _escape(text: str, form: str) -> str:
    return "".join(chr(byte) if byte < 128 else form.format(byte) for byte in text.encode(errors="replace"))


def files_named(mlir: str) -> tuple[str, ...]:
    return tuple(map(unescape, dict.fromkeys(re.findall(r'loc\("([^"\n]+)":\d', mlir))))
