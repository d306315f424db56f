"""`tpreport.record`."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from tpreport.capture.journal import Journal
from tpreport.capture.patches import Patches
from tpreport.capture.settings import Settings
from tpreport.errors import TpreportError

if TYPE_CHECKING:
    from tpreport.capture.recorder import Recorder

OLDEST_TRITON = (3, 4)
_LOSS = "nothing of this process will be recorded"


class Recording:
    """Records while started, in this process and in the processes that it starts meanwhile."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._patches: Patches | None = None
        self._recorder: Recorder | None = None

    @property
    def path(self) -> Path:
        """The log folder."""
        return Path(self.settings.output)

    def start(self) -> Self:
        try:
            import triton
        except ImportError as error:
            raise TpreportError("Recording needs Triton 3.4 or newer, and Triton is not installed.") from error
        _check_version(triton)
        return self.start_on_import()

    def start_on_import(self) -> Self:
        """Like `start`, but leaves it to the program to import Triton, after it has set Triton's variables."""
        if self._patches is None:
            patches = self._patches = Patches(tell=self._tell)
            for name, value in self.settings.environment().items():
                patches.setenv(name, value)
            patches.on_import("triton", self._attach, _LOSS)
        return self

    def _attach(self, triton: Any) -> None:
        _check_version(triton)
        from tpreport.capture import hooks
        from tpreport.capture.recorder import Recorder

        recorder = Recorder(self.settings)
        if self.settings.target:
            from tpreport.capture import standin

            standin.install(self.settings.target, recorder.patches)
        hooks.install(recorder)
        recorder.start()
        self._recorder = recorder

    def _tell(self, text: str) -> None:
        """For when there is no recorder whose log could hold the note."""
        journal = Journal(self.settings, on_open=lambda: None)
        journal.note(text)
        journal.close()

    def stop(self) -> None:
        self.__exit__(None, None, None)

    __enter__ = start

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if self._recorder:
            self._recorder.stop(error)
        if self._patches:
            self._patches.undo()
        self._recorder = self._patches = None


def record(
    output: str | os.PathLike[str] | None = None,
    *,
    kernels: str | Iterable[str] | None = None,
    launches: bool | None = None,
    sass: bool | None = None,
    statistics: bool | None = None,
    timing: bool | None = None,
    blobs: bool | None = None,
    blob_limit: int | None = None,
    blob_quota: int | None = None,
    blob_skip: int | None = None,
    blob_launches: int | None = None,
    blob_storages: bool | None = None,
    log_budget: int | None = None,
    target: str | None = None,
) -> Recording:
    """A recording into the folder `output`, to use in `with` or through `start()` and `stop()`.

    The options are those of `tpreport run`. One left at None takes tritonparse's variable, or else its default.
    """
    return Recording(Settings.resolve(**locals()))


def record_child(settings: str) -> None:
    """Record this process until it ends, as its parent asked."""
    recording = Recording(Settings.inherited(settings))
    Patches(tell=recording._tell).on_import("triton", recording._attach, _LOSS)


def _check_version(triton: Any) -> None:
    version = tuple(map(int, re.findall(r"\d+", triton.__version__)))
    if version < OLDEST_TRITON:
        raise TpreportError(f"Recording needs Triton 3.4 or newer, not {triton.__version__}.")
