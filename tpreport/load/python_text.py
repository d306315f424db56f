"""Tells the parts of a kernel's source that may be rewritten from those that are the kernel."""

import re

from tpreport.load.ir_strings import Rewrite

_STRING_OR_COMMENT = re.compile(
    r"""(?P<string>\"\"\".*?\"\"\"|'''.*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|(?P<comment>\#[^\n]*)""",
    re.DOTALL,
)


def strings_in(source: str) -> list[str]:
    """Those that may hold a path."""
    if "/" not in source:
        return []
    return [string for string, _ in _STRING_OR_COMMENT.findall(source) if "/" in string]


def rewrite_comments(source: str, rewrite: Rewrite) -> str:
    if "/" not in source or "#" not in source:
        return source
    return _STRING_OR_COMMENT.sub(lambda token: token["string"] or rewrite(token["comment"]), source)
