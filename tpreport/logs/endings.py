"""Decides how each process ended, and what that makes of the compilations that it left unfinished."""

import signal
from collections import defaultdict

from msgspec import structs

from tpreport.logs.lives import Lives
from tpreport.model import Ending, Failure, Process, Variant
from tpreport.model.run import SHELL_SIGNAL_BASE, EndingKind

# SIGKILL is how the system ends a process that has used up the memory.
_CRASH_SIGNALS = (
    signal.SIGABRT,
    signal.SIGBUS,
    signal.SIGFPE,
    signal.SIGILL,
    signal.SIGKILL,
    signal.SIGSEGV,
    signal.SIGSYS,
    signal.SIGTRAP,
)

_INTERRUPTIONS: dict[EndingKind, str] = {
    "exited": "The process exited before this compilation was finished.",
    "left": "The process exited before this compilation was finished.",
    "stopped": "Another process of the run stopped this one before the compilation was finished.",
    "terminated": "The process was terminated before this compilation was finished.",
    "crashed": "The process crashed before this compilation was finished, perhaps for another reason.",
    "unknown": "The log stops during this compilation: the process is still running, or ended in an unknown way.",
}


class Endings:
    def __init__(self, processes: list[Process], lives: Lives) -> None:
        self._lives = lives
        self._by_process = {process.id: self._own_ending(process) for process in processes}
        self._of_commands: list[Ending] = []
        self._explained: set[str] = set()  # processes whose crash is the failure of a variant
        runs: dict[str, list[Process]] = defaultdict(list)
        for process in processes:
            if process.run and process.run in lives.commands:
                runs[process.run].append(process)
        for run, members in runs.items():
            self._add_command(run, members)

    def settle(self, variant: Variant, unfinished: dict[str, dict[str, Failure]]) -> None:
        """Confirm or withdraw the crash that the recorder announces before each stage.

        `unfinished` has the announcements that nothing followed, by process and hash.
        """
        assert variant.error
        for process, failures in unfinished.items():
            if list(failures) == [variant.hash] and self._crashed_at_work(process):
                variant.error = failures[variant.hash]
                self._explained.add(process)
        if variant.error.process not in self._explained:
            ending = self._by_process.get(variant.error.process or "")
            message = _INTERRUPTIONS[ending.kind if ending else "unknown"]
            variant.error = structs.replace(variant.error, type="interrupted", message=message)

    def worth_telling(self, launchers: set[str]) -> list[Ending]:
        """Crashes that nothing else accounts for, and the sudden ends of processes that launched kernels."""
        told = []
        for process, ending in self._by_process.items():
            if process in self._explained or process in self._lives.faults or ending.kind in ("exited", "stopped"):
                continue
            if ending.kind == "crashed" or process in launchers:
                told.append(ending)
        return told + self._of_commands

    def _crashed_at_work(self, process: str) -> bool:
        ending = self._by_process.get(process)
        if ending is None or process in self._lives.exited or process in self._lives.faults:
            return False
        return ending.kind == "crashed"

    def _own_ending(self, process: Process) -> Ending:
        status = self._lives.statuses.get(process.id)
        return Ending(self._kind(process.id, status), process.id, process.pid, process.rank, status)

    def _kind(self, process: str, status: int | None) -> EndingKind:
        stopped = process in self._lives.stopped
        if status is not None and -status in _CRASH_SIGNALS:
            return "stopped" if stopped and -status == signal.SIGKILL else "crashed"
        if process in self._lives.exited or status == 0:
            return "exited"
        if stopped:
            return "stopped"
        if status is None:
            return "unknown"
        return "terminated" if status < 0 else "left"

    def _add_command(self, run: str, members: list[Process]) -> None:
        """The command's status is that of the process that `run` started, which may have no log."""
        command = self._lives.commands[run]
        endings = [self._by_process[process.id] for process in members]
        if any(ending.pid == command.pid and ending.status == command.status for ending in endings):
            return
        if any(ending.kind == "crashed" for ending in endings):
            return
        unknown = [ending for ending in endings if ending.kind == "unknown"]
        passed_on = command.status - SHELL_SIGNAL_BASE in _CRASH_SIGNALS
        was_only_process = command.pid is None and len(members) == 1 and command.status < 0
        if len(unknown) == 1 and (passed_on or was_only_process):
            [ending] = unknown
            kind = "crashed" if passed_on else self._kind(ending.process, command.status)
            self._by_process[ending.process] = structs.replace(ending, kind=kind, status=command.status)
        elif -command.status in _CRASH_SIGNALS or (passed_on and unknown):
            self._of_commands.append(Ending("crashed", "", command.pid, None, command.status))
