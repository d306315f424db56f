"""Masks paths in AMD's LLVM IR and assembly, where a message is a row of numbers, each of a few characters."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from tpreport.errors import Malformed
from tpreport.file_names import unescape
from tpreport.load.ir_strings import MESSAGE, Rewrite
from tpreport.model import Variant

_LLVM_WORD = re.compile(r"(?<=store i64 )-?\d{8,20}\b")
_ASSEMBLY_WORD = re.compile(r"(?<=\b0x)(?:[0-9a-f]{16}|[0-9a-f]{7,8})\b")
_CONTROL_CHARACTER = re.compile(rb"[\x01-\x09\x0b-\x1f\x7f]")
_SHORTEST_OVERLAP = 3  # fewer characters at a folder's edge reveal nothing, and would match real constants


class AmdWordMasker:
    """A stage filter for one variant. It reads the variant's raw TTGIR to learn what its messages are."""

    def __init__(self, raw: Variant, then: Rewrite, folders_in: Callable[[str], list[str]]) -> None:
        self._raw = raw
        self._then = then
        self._folders_in = folders_in

    def __call__(self, text: str) -> str:
        if self._folders:
            text = _LLVM_WORD.sub(self._llvm_word, text)
            text = _ASSEMBLY_WORD.sub(self._assembly_word, text)
        return self._then(text)

    @cached_property
    def _folders(self) -> list[bytes]:
        ttgir = ""
        with suppress(Malformed):
            ttgir = self._raw.stage("ttgir") if "ttgir" in self._raw.packed else ""
        messages = [unescape(message) for _, message in MESSAGE.findall(ttgir)]
        folders = [folder for message in messages for folder in self._folders_in(message)]
        if "tt.assert " in ttgir:  # its message ends with the file's name
            folders += [file.rpartition("/")[0] for file in self._raw.files]
        return [f"{folder}/".encode(errors="replace") for folder in folders if folder]

    def _llvm_word(self, number: re.Match[str]) -> str:
        word = (int(number[0]) % (1 << 64)).to_bytes(8, "little")
        return str(int.from_bytes(b"?" * 8)) if self._is_private(word) else number[0]

    def _assembly_word(self, digits: re.Match[str]) -> str:
        word = int(digits[0], 16).to_bytes(8 if len(digits[0]) > 8 else 4, "little")
        return (b"?" * len(word)).hex() if self._is_private(word) else digits[0]

    def _is_private(self, word: bytes) -> bool:
        if _CONTROL_CHARACTER.search(word):
            return False
        overlaps = range(_SHORTEST_OVERLAP, len(word))
        for folder in self._folders:
            holds_its_start = any(folder.startswith(word[-length:]) for length in overlaps)
            holds_its_end = any(folder.endswith(word[:length]) for length in overlaps)
            if word in folder or folder in word or holds_its_start or holds_its_end:
                return True
        return False
