"""Owns every change made to Triton and torch, undoes them, and tells of those that cannot be made."""

import functools
import importlib.util
import os
import sys
from collections.abc import Callable
from typing import Any

from tpreport.capture.imports import when_imported
from tpreport.capture.log import summarise, warn

type Function = Callable[..., Any]
type Wrapping = Callable[[Function], Function]  # makes a wrapper from the original

_ABSENT = object()
_MISSING = "this version does not have it"


class Patches:
    """A `loss` is a clause that says what follows if a patch cannot be made: "the report will lack launches"."""

    def __init__(self, tell: Callable[[str], None] = warn) -> None:
        self._tell = tell
        self._undo: list[Callable[[], object]] = []

    def wrap(self, owner: type, name: str, loss: str) -> Callable[[Wrapping], None]:
        """Decorates a function that makes a method's wrapper."""

        def install(make_wrapper: Wrapping) -> None:
            # Not `hasattr`: through its metaclass, every class seems to have `__call__`.
            if not any(name in vars(base) for base in owner.__mro__):
                self._cannot_attach(f"{owner.__module__}.{owner.__name__}.{name}", _MISSING, loss)
                return
            original = getattr(owner, name)
            wrapper = make_wrapper(original)
            self.on_import(
                "torch._dynamo.eval_frame",
                lambda _: _hide_from_dynamo(wrapper),
                "torch.compile may try to compile the recorder",
            )
            self.set(owner, name, functools.wraps(original)(wrapper))

        return install

    def attach(self, module: str, patch: Callable[[Any], None], loss: str) -> None:
        """Like `on_import`, for a module that its package must have: a renamed one would be awaited for ever."""

        def check_exists(package: Any) -> None:
            if module not in sys.modules and importlib.util.find_spec(module) is None:
                self._cannot_attach(module, _MISSING, loss)

        self.on_import(module, patch, loss)
        self.on_import(module.rpartition(".")[0], check_exists, loss)

    def on_import(self, module: str, patch: Callable[[Any], None], loss: str) -> None:
        """Patch a module now, or else when the program imports it."""

        def guarded(imported: Any) -> None:
            try:
                patch(imported)
            except Exception as error:
                self._cannot_attach(module, summarise(error), loss)

        self.on_undo(when_imported(module, guarded).cancel)

    def set(self, owner: Any, name: str, value: Any) -> None:
        before = vars(owner).get(name, _ABSENT) if isinstance(owner, type) else getattr(owner, name)
        setattr(owner, name, value)

        def undo() -> None:
            if getattr(owner, name) is not value:  # what was put on top of it since must stay
                return
            if before is _ABSENT:
                delattr(owner, name)
            else:
                setattr(owner, name, before)

        self.on_undo(undo)

    def setenv(self, name: str, value: str) -> None:
        before = os.environ.get(name)
        os.environ[name] = value

        def undo() -> None:
            if before is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = before

        self.on_undo(undo)

    def on_undo(self, action: Callable[[], object]) -> None:
        self._undo.append(action)

    def undo(self) -> None:
        while self._undo:
            self._undo.pop()()

    def _cannot_attach(self, place: str, reason: str, loss: str) -> None:
        self._tell(f"Cannot attach to {place} ({reason}), so {loss}.")


def _hide_from_dynamo(function: Function) -> None:
    """After a graph break Dynamo compiles every frame that it meets, and would compile the recorder."""
    import torch

    frames = torch._C._dynamo.eval_frame
    skip = frames._FrameAction.SKIP
    frames.set_code_exec_strategy(function.__code__, frames._FrameExecStrategy(skip, skip))
