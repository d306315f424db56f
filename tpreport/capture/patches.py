"""Owns every change made to Triton and torch, and undoes them."""

import functools
import os
from collections.abc import Callable
from typing import Any

from tpreport.capture.imports import when_imported
from tpreport.capture.log import warn

Function = Callable[..., Any]
_ABSENT = object()


class Patches:
    def __init__(self) -> None:
        self._undo: list[Callable[[], object]] = []

    def wrap(self, owner: Any, name: str) -> Callable[[Callable[[Function], Function]], None]:
        """Decorates a function that makes a wrapper from the original. A missing method is left alone."""

        def install(make: Callable[[Function], Function]) -> None:
            if original := getattr(owner, name, None):
                wrapper = make(original)
                self.on_import("torch._dynamo.eval_frame", lambda _: _hide_from_dynamo(wrapper))
                self.set(owner, name, functools.wraps(original)(wrapper))

        return install

    def set(self, owner: Any, name: str, value: Any) -> None:
        before = vars(owner).get(name, _ABSENT) if isinstance(owner, type) else getattr(owner, name)
        setattr(owner, name, value)

        def undo() -> None:
            if getattr(owner, name) is value:  # what was put on top of it since must stay
                delattr(owner, name) if before is _ABSENT else setattr(owner, name, before)

        self._undo.append(undo)

    def setenv(self, name: str, value: str) -> None:
        before = os.environ.get(name)
        os.environ[name] = value
        self.on_undo(lambda: os.environ.pop(name, None) if before is None else os.environ.update({name: before}))

    def on_import(self, module: str, patch: Callable[[Any], None]) -> None:
        def guarded(imported: Any) -> None:
            try:
                patch(imported)
            except Exception as error:
                warn(f"cannot attach to {module}: {error!r}")

        self.on_undo(when_imported(module, guarded).cancel)

    def on_undo(self, action: Callable[[], object]) -> None:
        self._undo.append(action)

    def undo(self) -> None:
        while self._undo:
            self._undo.pop()()


def _hide_from_dynamo(function: Function) -> None:
    """After a graph break Dynamo compiles every frame that it meets, and would compile the recorder."""
    import torch

    frames = torch._C._dynamo.eval_frame
    if hasattr(frames, "set_code_exec_strategy"):
        skip = frames._FrameAction.SKIP
        frames.set_code_exec_strategy(function.__code__, frames._FrameExecStrategy(skip, skip))
