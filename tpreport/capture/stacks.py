"""Call stacks as the log holds them."""

import linecache
import os
import traceback
from collections.abc import Iterable
from types import FrameType

_OURS = os.path.dirname(__file__)


def frames(frame: FrameType | None) -> list[tuple[str, int, str, str]]:
    """File, line, function and source line of each frame, outermost first, without the recorder's own."""
    found = []
    while frame:
        file, line = frame.f_code.co_filename, frame.f_lineno or 0
        if not file.startswith(_OURS):
            found.append((file, line, frame.f_code.co_name, linecache.getline(file, line).strip()[:300]))
        frame = frame.f_back
    return found[::-1]


def format_error(error: BaseException, callers: Iterable[traceback.FrameSummary] = ()) -> str:
    """The traceback as the user would see it unrecorded: without our frames, nor those of Triton's AST visitor."""
    shown = traceback.TracebackException.from_exception(error)
    shown.stack[:0] = callers
    link: traceback.TracebackException | None = shown
    while link:
        link.stack[:] = [
            frame
            for frame in link.stack
            if not frame.filename.startswith(_OURS) and not frame.filename.endswith(("code_generator.py", "/ast.py"))
        ]
        link = link.__cause__ or link.__context__
    return "".join(shown.format())[-60_000:]
