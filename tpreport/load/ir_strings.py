"""Rewrites the strings in a stage, also where IR spells them as bytes or states their length."""

import re
from collections.abc import Callable

_SLASH = ord("/")
_BYTE_LIST = re.compile(r"\.b8 (?P<name>\w+)\[\d+\] = \{(?P<bytes>[\d, ]+)\}")
_PRINTABLE_BYTE = r"(?:[3-9]\d|[12]\d\d)\b"
_BYTE_LINES = re.compile(rf"\.b8 {_SLASH}(?P<comment>[ \t]*//.*)?(?P<rest>(?:(?:\n[ \t]*\.b8 |, ?){_PRINTABLE_BYTE})+)")
_LLVM_STRING = re.compile(r'(?P<before>@assertFile\w* = [a-z_ ]*\[)\d+(?P<after> x i8\] c"(?P<text>[^"]*)")')


class StageRewriter:
    def __init__(self, rewrite: Callable[[str], str]) -> None:
        self._rewrite = rewrite

    def __call__(self, text: str) -> str:
        text = self._rewrite(text)
        is_ptx = "\n.target " in text[:1000]
        if is_ptx:
            text = _BYTE_LIST.sub(self._byte_list, text)
            return _BYTE_LINES.sub(self._byte_lines, text)
        if "@assertFile" in text[:100_000]:
            return _LLVM_STRING.sub(_with_true_length, text)
        return text

    def _bytes(self, numbers: str) -> bytes:
        data = bytes(int(number) & 255 for number in re.findall(r"\b\d{1,9}", numbers))
        return self._rewrite(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def _byte_list(self, match: re.Match[str]) -> str:
        """A string constant, such as an assertion's message."""
        data = self._bytes(match["bytes"])
        if len(data) == match["bytes"].count(",") + 1:
            return match[0]
        return f".b8 {match['name']}[{len(data) + 1}] = {{{', '.join(map(str, data))}}}"

    def _byte_lines(self, match: re.Match[str]) -> str:
        """A path in a debug section."""
        first, *rest = self._bytes(f"{_SLASH} {match['rest']}") or b"."
        return "\n".join([f".b8 {first}{match['comment'] or ''}", *(f".b8 {byte}" for byte in rest)])


def _with_true_length(match: re.Match[str]) -> str:
    escapes = match["text"].count("\\")  # each takes three characters for one byte
    return f"{match['before']}{len(match['text']) - 2 * escapes}{match['after']}"
