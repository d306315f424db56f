"""Fills the templates of pages and of Markdown."""

import re
from collections.abc import Iterator
from functools import cache

from jinja2 import Environment
from jinja2.ext import Extension
from jinja2.lexer import TOKEN_DATA, Token, TokenStream
from markupsafe import Markup

from tpreport.site.assets import icon
from tpreport.templating import new_environment

_INDENT = re.compile(r"\n\s+")
_BLOCKS = "head|meta|title|link|body|header|main|footer|script|section|div|h[1-4]|p|ul|li|details|table|tr"
_BREAK_BETWEEN_TAGS = re.compile(rf"(?:\A|(?<=>))\n(?=<|\Z)(?!<(?:{_BLOCKS})\b)")


class _Unindent(Extension):
    """Lets a template be laid out for its reader without adding to the page.

    Indentation is dropped. So is a line break between two tags, of HTML or Jinja, unless a block starts there and it
    cannot be seen. A space that must be seen between two tags stays within a line, or is written `{{ " " }}`.
    """

    def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
        for token in stream:
            if token.type != TOKEN_DATA:
                yield token
            elif text := _BREAK_BETWEEN_TAGS.sub("", _INDENT.sub("\n", token.value)):
                yield token._replace(value=text)


@cache
def _markdown_templates() -> Environment:
    return new_environment()


@cache
def _html_templates() -> Environment:
    jinja = new_environment().overlay(extensions=[_Unindent], trim_blocks=False, lstrip_blocks=False)
    jinja.globals["icon"] = icon
    return jinja


def render_html(template: str, **context: object) -> Markup:
    return Markup(_html_templates().get_template(template).render(context))


def render_markdown(template: str, view: object) -> str:
    return _markdown_templates().get_template(template).render(view=view)


def compile_page_templates() -> None:
    """Done before workers fork, this spares each of them the work."""
    for name in _html_templates().list_templates(["html"]):
        _html_templates().get_template(name)
    _markdown_templates().get_template("issue.md.jinja")
