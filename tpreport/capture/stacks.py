"""Call stacks as the log holds them."""

import linecache
import os
import traceback
from collections.abc import Iterable
from types import FrameType

from tpreport.log_format import Frame

_OURS = os.path.dirname(__file__)
_AST_VISITOR = ("code_generator.py", "/ast.py")
_LONGEST_CODE = 300
_LONGEST_TRACEBACK = 60_000


def frames(frame: FrameType | None) -> list[Frame]:
    """Outermost first, without the recorder's own."""
    found = []
    while frame:
        file, line = frame.f_code.co_filename, frame.f_lineno or 0
        if not file.startswith(_OURS):
            code = linecache.getline(file, line).strip()
            found.append(Frame(file, line, frame.f_code.co_name, code[:_LONGEST_CODE]))
        frame = frame.f_back
    return found[::-1]


def format_error(error: BaseException, callers: Iterable[traceback.FrameSummary] = ()) -> str:
    """The traceback as the user would see it unrecorded: without our frames, nor those of Triton's AST visitor."""
    shown = traceback.TracebackException.from_exception(error)
    shown.stack[:0] = callers
    link: traceback.TracebackException | None = shown
    while link:
        link.stack[:] = [frame for frame in link.stack if not _is_hidden(frame.filename)]
        link = link.__cause__ or link.__context__
    return "".join(shown.format())[-_LONGEST_TRACEBACK:]


def _is_hidden(file: str) -> bool:
    return file.startswith(_OURS) or file.endswith(_AST_VISITOR)
