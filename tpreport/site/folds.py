"""Keeps a page small by moving the contents of folded sections into a file that is loaded when one is opened."""

from msgspec import Struct

from tpreport.site.stage_data import data_script, deflated

INLINE_CHARACTERS = 150_000


class Folds(Struct):
    path: str
    room: int = INLINE_CHARACTERS
    parts: list[str] = []

    def defer(self, html: str) -> int | None:
        """The number of the part that now holds the HTML, or None if it fits into the page."""
        if len(html) <= self.room:
            self.room -= len(html)
            return None
        self.parts.append(deflated(html.encode(errors="replace")))
        return len(self.parts) - 1

    def script(self) -> bytes:
        return data_script(self.path, {"parts": self.parts})
