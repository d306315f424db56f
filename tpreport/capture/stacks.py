"""Call stacks as the log holds them."""

import linecache
import os
import traceback
from collections.abc import Iterable
from types import CodeType, FrameType

from tpreport.log_format import Frame

_OURS = os.path.dirname(__file__)
_AST_VISITOR = ("code_generator.py", "/ast.py")
_LONGEST_CODE = 300
_LONGEST_TRACEBACK = 60_000
_CAUSED = "\nThe above exception was the direct cause of the following exception:\n\n"


def frames(frame: FrameType | None) -> list[Frame]:
    """Outermost first, without the recorder's own."""
    found = []
    while frame:
        if described := frame_of(frame.f_code, frame.f_lineno or 0):
            found.append(described)
        frame = frame.f_back
    return found[::-1]


def frame_of(code: CodeType, line: int) -> Frame | None:
    """None for the recorder's own."""
    if code.co_filename.startswith(_OURS):
        return None
    text = linecache.getline(code.co_filename, line).strip()
    return Frame(code.co_filename, line, code.co_name, text[:_LONGEST_CODE])


def compiler_chain(error: BaseException) -> list[BaseException]:
    """The error, then each cause that Triton itself wrapped, as it does for each call of a helper.

    Any other cause or context is an exception that the program was handling. That has nothing to do with the kernel,
    and may hold a secret.
    """
    chain = [error]
    while (cause := chain[-1].__cause__) and cause not in chain and _caught_by_triton(cause):
        chain.append(cause)
    return chain


def _caught_by_triton(error: BaseException) -> bool:
    if error.__traceback__ is None:
        return False
    module = error.__traceback__.tb_frame.f_globals.get("__name__", "")
    return str(module).startswith("triton.")


def format_error(error: BaseException, callers: Iterable[traceback.FrameSummary] = ()) -> str:
    """The traceback of the compiler's chain, without our frames, nor those of Triton's AST visitor."""
    parts = [_format_one(error, callers)]
    parts += [_format_one(cause, ()) for cause in compiler_chain(error)[1:]]
    return _CAUSED.join(reversed(parts))[-_LONGEST_TRACEBACK:]


def _format_one(error: BaseException, callers: Iterable[traceback.FrameSummary]) -> str:
    shown = traceback.TracebackException.from_exception(error, max_group_width=0)
    shown.stack[:] = [frame for frame in (*callers, *shown.stack) if not _is_hidden(frame.filename)]
    return "".join(shown.format(chain=False))


def _is_hidden(file: str) -> bool:
    return file.startswith(_OURS) or file.endswith(_AST_VISITOR)
