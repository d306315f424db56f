"""What the hooks of one recording report to. It follows forks, and closes the log."""

import atexit
import os
import sys
from typing import ClassVar

import triton

from tpreport.capture.autotuning import Autotuning
from tpreport.capture.compilations import Compilations
from tpreport.capture.journal import Journal, cuda, is_capturing
from tpreport.capture.launches import Launches
from tpreport.capture.observers import Observers
from tpreport.capture.patches import Patches
from tpreport.capture.settings import Settings
from tpreport.capture.stacks import format_error
from tpreport.log_format import ExitRecord, StatusRecord

_LONGEST_ERROR = 2000


class Recorder:
    running: ClassVar[list["Recorder"]] = []

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.patches = Patches(tell=lambda text: self.journal.note(text))  # a fork replaces the journal
        self.active = True
        self._open()

    def start(self) -> None:
        """To be called once the hooks are installed."""
        for outer in Recorder.running:
            if outer.active and outer.settings.output == self.settings.output:  # each launch goes into a folder once
                self.patches.set(outer, "active", False)
        Recorder.running.append(self)
        atexit.register(self._at_exit)
        if triton.knobs.runtime.interpret:
            self.journal.note("TRITON_INTERPRET=1 is set, so Triton compiles nothing that could be recorded.")

    def _open(self) -> None:
        self.journal = Journal(self.settings, self._finish_with_worker)
        self.compilations = Compilations(self.journal)
        self.observers = Observers(self.journal)
        self.launches = Launches(self.journal, self.compilations, self.observers)
        self.autotuning = Autotuning(self.journal)

    def _finish_with_worker(self) -> None:
        """multiprocessing's children leave through `os._exit`, which skips atexit."""
        multiprocessing = sys.modules.get("multiprocessing")
        if multiprocessing and multiprocessing.parent_process():
            from multiprocessing.util import Finalize

            Finalize(None, self._at_exit, exitpriority=0)

    def _at_exit(self) -> None:
        self._finish(getattr(sys, "last_value", None))  # set by an uncaught exception

    def _finish(self, error: BaseException | None) -> None:
        journal = self.journal
        if not journal.is_open:
            return
        with journal.guard("The exit"), journal.lock:
            fault = _device_fault() if self.launches.last_id else None
            if fault is None:
                self.observers.flush()
            elif error is None or "error" not in str(error).lower():  # else the program has met the fault itself
                error = fault
            journal.record(_exit_record(error))

    def stop(self, error: BaseException | None) -> None:
        self._finish(error)
        if self.journal.is_open:
            self.journal.record(StatusRecord(type="status", run=self.settings.run, status=0))
        self.active = False
        self.patches.undo()
        self.journal.log.close()
        atexit.unregister(self._at_exit)
        Recorder.running.remove(self)


def _exit_record(error: BaseException | None) -> ExitRecord:
    if error is None:
        return ExitRecord(type="exit", error=None, traceback="")
    message = f"{type(error).__name__}: {error}"
    return ExitRecord(type="exit", error=message[:_LONGEST_ERROR], traceback=format_error(error))


def _device_fault() -> Exception | None:
    """A fault poisons the context, so asking a stream for its state reveals one without waiting."""
    try:
        if cuda() and not is_capturing():
            cuda().current_stream().query()
    except RuntimeError as error:
        return error.with_traceback(None)
    return None


def _after_fork() -> None:
    for recorder in Recorder.running:
        recorder.journal.log.close()
        recorder._open()


os.register_at_fork(after_in_child=_after_fork)
