"""Pygments lexers for Triton's stages, registered as entry points."""

from typing import Any

from pygments.lexer import RegexLexer
from pygments.token import STANDARD_TYPES, Text

from tpreport.ir.tokens import RULES

_TYPES = {short: token for token, short in STANDARD_TYPES.items()} | {"": Text}


def _tokens(language: str) -> dict[str, list[Any]]:
    rules = [(pattern, _TYPES[short]) for pattern, short in RULES[language]]
    anything_else = (r"[\s\S]", Text)
    return {"root": [*rules, anything_else]}


class MlirLexer(RegexLexer):
    name = "Triton MLIR"
    aliases = ["ttir", "ttgir"]
    filenames = ["*.ttir", "*.ttgir"]
    tokens = _tokens("mlir")


class LlvmLexer(RegexLexer):
    name = "Triton LLVM IR"
    aliases = ["llir"]
    filenames = ["*.llir"]
    tokens = _tokens("llir")


class PtxLexer(RegexLexer):
    name = "Triton PTX"
    aliases = ["triton-ptx"]
    tokens = _tokens("ptx")


class SassLexer(RegexLexer):
    name = "NVIDIA SASS"
    aliases = ["nvidia-sass"]
    tokens = _tokens("sass")


class AmdgcnLexer(RegexLexer):
    name = "AMDGCN"
    aliases = ["amdgcn"]
    filenames = ["*.amdgcn"]
    tokens = _tokens("amdgcn")
