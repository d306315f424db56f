"""What the records say of how processes ended."""

import re

from msgspec import Struct

from tpreport.log_format import fault_line

_BETWEEN_CHAINED = re.compile(r"\n+(?:During handling of the above|The above exception was the direct cause).*\n+")


class Fault(Struct):
    error: str
    traceback: str = ""
    time: float | None = None
    test: str | None = None
    variant: str | None = None  # whose launch is proven to be the cause
    elsewhere: bool = False  # launches were blocking, and something else raised it


class CommandStatus(Struct):
    status: int
    pid: int | None  # early versions did not say


class Lives(Struct):
    exited: set[str] = set()  # the processes that closed their logs
    stopped: set[str] = set()  # those that another process of the run told to end
    statuses: dict[str, int] = {}  # by process, as its parent saw it
    faults: dict[str, Fault] = {}  # the first of each process
    commands: dict[str, CommandStatus] = {}  # by run

    def add(self, later: "Lives") -> None:
        self.exited |= later.exited
        self.stopped |= later.stopped
        self.commands |= later.commands
        for process, status in later.statuses.items():
            self.statuses.setdefault(process, status)
        for process, fault in later.faults.items():
            self.faults.setdefault(process, fault)

    def add_fault(self, process: str, fault: Fault) -> None:
        """Early versions logged any exception, and those chained to it. Only what tells of a fault is kept."""
        if line := fault_line(fault.error):
            fault.error = line
            fault.traceback = _own_traceback(fault.traceback)
            self.faults.setdefault(process, fault)


def _own_traceback(chained: str) -> str:
    for part in _BETWEEN_CHAINED.split(chained):
        unindented = [line for line in part.splitlines() if not line.startswith(" ")]
        if any(map(fault_line, unindented)):
            return part.strip()
    return ""
