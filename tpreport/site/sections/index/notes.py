"""The user's own notes."""

from markupsafe import Markup
from msgspec import Struct

from tpreport.site.context import IndexPage
from tpreport.site.markdown import to_html


class Notes(Struct):
    html: Markup


def build(page: IndexPage) -> Notes | None:
    return Notes(to_html(page.notes)) if page.notes else None
