"""Markdown into HTML, and text from a log into Markdown in which it stays text."""

import re
from functools import cache

from markupsafe import Markup, escape

from tpreport.templating import TEMPLATES

# ASCII punctuation, apart from the comma, the hyphen and quotes, which mean nothing within a line.
_MEANINGFUL = re.compile(r"[!#-&(-+./:-@\[-`{-~]")


def to_html(markdown: str) -> Markup:
    """Raw HTML is off, and so are images, which would call other hosts."""
    from markdown_it import MarkdownIt

    return Markup(MarkdownIt("js-default", {"highlight": _highlight}).disable("image").render(markdown))


def _highlight(code: str, language: str, attributes: str) -> str:
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return highlight(code, get_lexer_by_name(language or "text"), HtmlFormatter(nowrap=True))
    except ClassNotFound:
        return ""


def code_spans(text: str) -> Markup:
    """HTML in which only backticks have a meaning."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def without_code_spans(text: str) -> str:
    return text.replace("`", "")


def verbatim(text: str) -> str:
    """Text that stays text in a line or table cell of Markdown."""
    one_line = " ".join(text.split())
    return _MEANINGFUL.sub(r"\\\g<0>", one_line)


def fenced(text: str, language: str = "") -> str:
    longest_inside = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(longest_inside + 1, 3)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


@cache
def explanation(rule: str) -> Markup:
    return to_html((TEMPLATES / "findings" / f"{rule}.md").read_text(encoding="utf-8"))
