"""A process that ended without closing its log, or crashed. Only a crash is an error."""

import signal
from collections import defaultdict
from collections.abc import Iterator

from tpreport.analysis.findings.rule import Finding, Rule, first_few
from tpreport.model import Ending, Run

_MOST_RANKS = 8
_SIGNAL_NAMES = {number.value: number.name for number in signal.Signals}


def check_run(run: Run) -> Iterator[Finding]:
    """Processes that ended alike share a finding."""
    groups: dict[object, list[Ending]] = defaultdict(list)
    for ending in run.endings:
        groups[ending.kind, ending.status, bool(ending.process)].append(ending)
    for group in groups.values():
        ending = group[0]
        pids = [str(one.pid) for one in group if one.pid is not None]
        yield Finding(
            RULE.name,
            "error" if ending.kind == "crashed" else "info",
            f"{_who(group)} {_how(ending)}.",
            _advice(ending),
            detail=f"Process ids: {', '.join(pids)}" if pids else "",
        )


def _who(group: list[Ending]) -> str:
    if not group[0].process:
        return "The command"
    who = "A process" if len(group) == 1 else f"{len(group):,} processes"
    ranks = sorted({ending.rank for ending in group if ending.rank is not None})
    if not ranks:
        return who
    noun = "rank" if len(ranks) == 1 else "ranks"
    return f"{who} ({noun} {first_few(list(map(str, ranks)), _MOST_RANKS, ', ')})"


def _how(ending: Ending) -> str:
    if ending.status is None:
        return "may still be running, or ended in a way that the logs do not show"
    if ending.signal is None:
        return f"left with status {ending.status} without cleaning up, as `os._exit` does"
    name = _SIGNAL_NAMES.get(ending.signal, f"signal {ending.signal}")
    if ending.kind == "terminated":
        return f"ended early, terminated by {name}"
    if ending.status > 0:
        return f"crashed: the command's status was {ending.status}, which is how a shell reports {name}"
    return f"crashed, killed by {name}"


def _advice(ending: Ending) -> str:
    if ending.kind == "unknown":
        return "If the program was still running, build the report again when it has ended."
    if ending.kind != "crashed":
        return "Nothing, if that was meant. The report has every launch up to then."
    if ending.signal == signal.SIGKILL:
        return "Check the job's limits on memory and time: `dmesg` names a process that was killed for lack of memory."
    return "Run it again with `PYTHONFAULTHANDLER=1`, which prints the Python stack at the crash."


RULE = Rule("process-ended", check_run=check_run)
