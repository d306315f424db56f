"""Rewrites the paths in a stage, also where IR spells them as bytes or states their length."""

import re
from collections.abc import Callable

from tpreport.file_names import unescape

_SLASH = ord("/")
_BYTE_LIST = re.compile(r"\.b8 (?P<name>\w+)\[\d+\] = \{(?P<bytes>[\d, ]+)\}")
_PRINTABLE_BYTE = r"(?:[3-9]\d|[12]\d\d)\b"
_BYTE_LINES = re.compile(rf"\.b8 {_SLASH}(?P<comment>[ \t]*//.*)?(?P<rest>(?:(?:\n[ \t]*\.b8 |, ?){_PRINTABLE_BYTE})+)")
_LLVM_STRING = re.compile(r'(?P<before>@(?:assert|printf)\w* = [a-z_ ]*\[)\d+(?P<after> x i8\] c"(?P<text>[^"]*)")')

# What a kernel prints, or says when an assertion fails. The second group is the text.
MESSAGE = re.compile(r'((?:tt\.assert [^"\n]*|tt\.print |@(?:assertMessage|printf)\w* = [^"\n]*)")((?:[^"\\\n]|\\.)*)')
_MESSAGE_SIGNS = ("tt.assert ", "tt.print ", "@assertMessage", "@printf")
_NEEDS_ESCAPE = re.compile(rb'[^ -~]|["\\]')

type Rewrite = Callable[[str], str]


class StageRewriter:
    """Messages may hold any text. The rest of a stage names only files, but is full of slashes that are no paths."""

    def __init__(self, in_files: Rewrite, in_messages: Rewrite) -> None:
        self._in_files = in_files
        self._in_messages = in_messages

    def __call__(self, text: str) -> str:
        is_ptx = "\n.target " in text[:1000]
        if is_ptx:
            text = _BYTE_LIST.sub(self._byte_list, self._in_files(text))
            return _BYTE_LINES.sub(self._byte_lines, text)
        if not any(sign in text for sign in _MESSAGE_SIGNS):
            return self._in_files(text)
        parts = MESSAGE.split(text)  # the text between messages, what leads to one, the message, and so on
        parts[0::3] = map(self._in_files, parts[0::3])
        parts[2::3] = map(self._escaped_message, parts[2::3])
        return _LLVM_STRING.sub(_with_true_length, "".join(parts))

    def _escaped_message(self, escaped: str) -> str:
        message = unescape(escaped)
        rewritten = self._in_messages(message)
        if rewritten == message:
            return escaped
        return _NEEDS_ESCAPE.sub(lambda byte: b"\\%02X" % byte[0][0], rewritten.encode()).decode()

    def _byte_list(self, match: re.Match[str]) -> str:
        """A string constant in PTX."""
        rewrite = self._in_files if match["name"].startswith("assertFile") else self._in_messages
        data = _rewritten_bytes(match["bytes"], rewrite)
        if len(data) == match["bytes"].count(",") + 1:
            return match[0]
        return f".b8 {match['name']}[{len(data) + 1}] = {{{', '.join(map(str, data))}}}"

    def _byte_lines(self, match: re.Match[str]) -> str:
        """A path in a debug section of PTX."""
        first, *rest = _rewritten_bytes(f"{_SLASH} {match['rest']}", self._in_files) or b"."
        return "\n".join([f".b8 {first}{match['comment'] or ''}", *(f".b8 {byte}" for byte in rest)])


def _rewritten_bytes(numbers: str, rewrite: Rewrite) -> bytes:
    data = bytes(int(number) & 255 for number in re.findall(r"\b\d{1,9}", numbers))
    return rewrite(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def _with_true_length(match: re.Match[str]) -> str:
    escapes = match["text"].count("\\")  # each takes three characters for one byte
    return f"{match['before']}{len(match['text']) - 2 * escapes}{match['after']}"
