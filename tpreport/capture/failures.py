"""Describes a failed compilation."""

import inspect
import signal
import traceback
from functools import partial
from types import CodeType

from tpreport.capture.stacks import compiler_chain, format_error
from tpreport.log_format import Definition, Failure, Place

_LONGEST_MESSAGE = 20_000


def describe(error: BaseException, stage: str, definitions: list[Definition]) -> Failure:
    causes = compiler_chain(error)
    if interruption := _interruption(causes):
        message = f"{type(interruption).__name__} stopped the compilation."
        return Failure(stage=stage, type="interrupted", message=message)
    with_message = [cause for cause in causes if getattr(cause, "error_message", None)]
    message = str(with_message[0] if with_message else causes[-1])
    return Failure(
        stage=stage,
        type=type(error).__name__,
        message=shorten(message),
        traceback=format_error(error, traceback.extract_stack()),
        source_line=_innermost_place(causes, definitions),
    )


def shorten(text: str) -> str:
    """A compiler names the cause first, and the pass or the command last."""
    if len(text) <= _LONGEST_MESSAGE:
        return text
    half = _LONGEST_MESSAGE // 2
    return f"{text[:half]}\n…\n{text[-half:]}"


def _interruption(causes: list[BaseException]) -> BaseException | None:
    """The exception that came from outside the compiler: Ctrl-C, an exit, or whatever a signal handler raised."""
    root = causes[-1]
    if not isinstance(root, Exception):
        return root
    suspects: list[BaseException] = [root]
    if root.__suppress_context__ and root.__context__:  # the front end hides what it wraps
        suspects.append(root.__context__)
    handlers = _signal_handlers()
    for suspect in suspects:
        if any(frame.f_code in handlers for frame, _ in traceback.walk_tb(suspect.__traceback__)):
            return suspect
    return None


def _signal_handlers() -> set[CodeType]:
    found = set()
    for number in signal.valid_signals():
        handler = signal.getsignal(number)
        while isinstance(handler, partial):
            handler = handler.func
        if inspect.isfunction(handler) or inspect.ismethod(handler):
            found.add(handler.__code__)
    return found


def _innermost_place(causes: list[BaseException], definitions: list[Definition]) -> Place | None:
    for cause in reversed(causes):
        line = getattr(getattr(cause, "node", None), "lineno", None)
        if line is None:
            continue
        for definition in reversed(definitions):
            if definition["source"] == getattr(cause, "src", None):
                return Place(definition["file"], definition["line"] + line - 1)
    return None
