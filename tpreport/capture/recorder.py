"""What the hooks of one recording report to. It follows forks, and closes the log."""

import atexit
import os
import sys
from typing import Any, ClassVar

import triton

from tpreport.capture import children
from tpreport.capture.autotuning import Autotuning
from tpreport.capture.compilations import Compilations
from tpreport.capture.compiled_graphs import CompiledGraphs
from tpreport.capture.cuda_graphs import CudaGraphs
from tpreport.capture.current_test import follow_tests
from tpreport.capture.faults import Faults
from tpreport.capture.journal import Journal
from tpreport.capture.launches import Launches
from tpreport.capture.observers import Observers
from tpreport.capture.patches import Function, Patches
from tpreport.capture.settings import VARIABLE, Settings
from tpreport.log_format import ExitRecord

_NO_PROOF = "the report cannot name the kernel behind a GPU fault"


class Recorder:
    running: ClassVar[list["Recorder"]] = []

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.patches = Patches(tell=lambda text: self.journal.note(text))  # a fork replaces the journal
        self.active = True
        self.tapped_kernels: set[int] = set()  # the ids of those whose launches another hook records
        self._open()

    def start(self) -> None:
        """To be called once the hooks are installed."""
        for outer in Recorder.running:
            if outer.active and outer.settings.output == self.settings.output:  # each launch goes into a folder once
                self.patches.set(outer, "active", False)
        Recorder.running.append(self)
        atexit.register(self._at_exit)
        inherited = self.settings.environment()[VARIABLE]
        children.watch(inherited)
        self.patches.on_undo(lambda: children.unwatch(inherited))
        follow_tests(self.patches, self._after_test_phase)
        if self.faults.launches_block:
            self.patches.attach("triton.compiler.compiler", self._follow_blocking_launches, _NO_PROOF)
        if triton.knobs.runtime.interpret:
            self.journal.note("TRITON_INTERPRET=1 is set, so Triton compiles nothing that could be recorded.")

    def _open(self) -> None:
        self.journal = Journal(self.settings, self._finish_with_worker)
        self.compilations = Compilations(self.journal)
        self.observers = Observers(self.journal)
        self.launches = Launches(self.journal, self.compilations, self.observers)
        self.faults = Faults(self.journal)
        watches_each_launch = bool(self.observers.chosen) or self.faults.launches_block
        self.compiled_graphs = CompiledGraphs(self.journal, watches_each_launch)
        self.cuda_graphs = CudaGraphs(self.journal, self.launches)
        self.autotuning = Autotuning(self.journal)

    def _follow_blocking_launches(self, compiler: Any) -> None:
        @self.patches.wrap(compiler.CompiledKernel, "launch_metadata", _NO_PROOF)
        def _(launch_metadata: Function) -> Function:
            def wrapper(kernel: Any, *args: Any) -> Any:
                if self.active:
                    with self.journal.guard("A GPU fault"):
                        self.faults.before_blocking_launch(kernel.hash)
                return launch_metadata(kernel, *args)

            return wrapper

    def _after_test_phase(self) -> None:
        if self.active:
            with self.journal.guard("A GPU fault"):
                self.faults.look(_last_exception())

    def _finish_with_worker(self) -> None:
        """multiprocessing's children leave through `os._exit`, which skips atexit."""
        multiprocessing = sys.modules.get("multiprocessing")
        if multiprocessing and multiprocessing.parent_process():
            from multiprocessing.util import Finalize

            Finalize(None, self._at_exit, exitpriority=0)

    def _at_exit(self) -> None:
        self._finish(_last_exception())

    def _finish(self, error: BaseException | None) -> None:
        journal = self.journal
        if not journal.is_open:
            return
        with journal.guard("A GPU fault"):
            self.faults.look(error)
        with journal.guard("The exit"), journal.lock:
            if not self.faults.found:
                self.observers.flush()
            journal.record(ExitRecord(type="exit"))

    def stop(self, error: BaseException | None) -> None:
        self._finish(error)
        self.active = False
        self.patches.undo()
        self.journal.close()
        atexit.unregister(self._at_exit)
        Recorder.running.remove(self)


def _last_exception() -> BaseException | None:
    """Python keeps an uncaught exception there, and pytest that of a failed test."""
    return getattr(sys, "last_value", None)


def _after_fork() -> None:
    for recorder in Recorder.running:
        recorder.journal.close()
        recorder._open()


os.register_at_fork(after_in_child=_after_fork)
