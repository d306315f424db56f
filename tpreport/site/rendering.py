"""The Jinja environment for pages, scripts and Markdown, and its filters."""

import re
from functools import cache
from urllib.parse import quote

from jinja2 import Environment
from markupsafe import Markup, escape

from tpreport.file_names import base_name
from tpreport.model import Place
from tpreport.model.stages import stage_title
from tpreport.model.values import clip, show
from tpreport.templating import TEMPLATES, new_environment
from tpreport.wording import duration, plural, size


@cache
def environment() -> Environment:
    jinja = new_environment()
    filters = (
        base_name,
        clip,
        code_spans,
        duration,
        explanation,
        fenced,
        figure,
        line_link,
        markdown,
        plural,
        short,
        show,
        size,
        verbatim,
    )
    jinja.filters |= {function.__name__: function for function in filters} | {"stage_title": stage_title}
    return jinja


def figure(number: float | None, form: str = ",") -> str:
    return "not recorded" if number is None else format(number, form)


def short(number: float | None) -> str:
    """Three digits and an SI prefix."""
    if number is None:
        return "unknown"
    power = next((power for power in (15, 12, 9, 6, 3) if abs(number) >= 0.9995 * 10**power), 0)
    return f"{number / 10**power:.3g} {' kMGTP'[power // 3].strip()}"


def code_spans(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def line_link(place: Place, variant: str) -> str:
    return f"#v={variant}&line={quote(place[0], errors='replace')}:{place[1]}"


def markdown(text: str) -> Markup:
    """Raw HTML is off, and so are images, which would call other hosts."""
    from markdown_it import MarkdownIt

    return Markup(MarkdownIt("js-default", {"highlight": _highlight}).disable("image").render(text))


def _highlight(code: str, language: str, attributes: str) -> str:
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return highlight(code, get_lexer_by_name(language or "text"), HtmlFormatter(nowrap=True))
    except ClassNotFound:
        return ""


@cache
def explanation(rule: str) -> Markup:
    return markdown((TEMPLATES / "findings" / f"{rule}.md").read_text(encoding="utf-8"))


def verbatim(text: object) -> str:
    """Text that stays text in a line or table cell of Markdown."""
    return re.sub(
        r"[!-/:-@\[-`{-~]",
        lambda match: match[0] if match[0] in ",-'\"" else f"\\{match[0]}",
        " ".join(str(text).split()),
    )


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
