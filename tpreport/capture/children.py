"""Tells a child's log how the child ended. A killed process cannot say so itself, but its parent learns it.

Every Python process under `tpreport run` imports this module, so it imports nothing until a child has ended.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from tpreport.log_format import EndRecord

_STOP_SIGNALS = (1, 2, 9, 15)  # SIGHUP, SIGINT, SIGKILL and SIGTERM; `signal` is slow to import

_recordings: list[str] = []  # the settings of each, as JSON


def watch(settings: str) -> None:
    """From now on, report the children that this process stops or waits for."""
    if not _recordings:
        for name, listener in _LISTENERS.items():
            setattr(os, name, _Overheard(getattr(os, name), listener))
    _recordings.append(settings)


def unwatch(settings: str) -> None:
    _recordings.remove(settings)
    if _recordings:
        return
    for name in _LISTENERS:
        function = getattr(os, name)
        if isinstance(function, _Overheard):  # what was put on top of it since must stay
            setattr(os, name, function.__wrapped__)


class _Overheard:
    """Stands in for a function of `os`. Like a built-in, and unlike a function, it never becomes a method."""

    def __init__(self, original: Any, listener: Callable[..., None]) -> None:
        self.__wrapped__ = original
        self.__name__: str = original.__name__
        self.__module__ = "os"
        self._listener = listener

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        result = self.__wrapped__(*args, **kwargs)
        try:
            self._listener(args, result)
        except Exception:  # nothing may reach the program, which may be shutting down
            return result
        return result

    def __reduce__(self) -> str:
        return self.__name__


def _after_wait(args: object, result: tuple[int, ...]) -> None:
    pid, status = result[:2]
    if pid and (os.WIFSIGNALED(status) or os.WIFEXITED(status)):
        _report(pid, {"type": "end", "status": os.waitstatus_to_exitcode(status)})


def _after_kill(args: tuple[int, int], result: None) -> None:
    """Of a group, only the leader is known."""
    pid, signal = abs(args[0]), int(args[1])
    if signal in _STOP_SIGNALS and pid != os.getpid():
        _report(pid, {"type": "end", "sent": signal})


_LISTENERS: dict[str, Callable[..., None]] = {
    "wait": _after_wait,
    "waitpid": _after_wait,
    "wait3": _after_wait,
    "wait4": _after_wait,
    "kill": _after_kill,
    "killpg": _after_kill,
}


def _report(pid: int, record: EndRecord) -> None:
    import json

    for settings in map(json.loads, set(_recordings)):
        append_to_logs(settings["output"], settings["run"], pid, record)


def append_to_logs(folder: str, run: str, pid: int, record: EndRecord) -> None:
    """Add the record to what the process has logged, if anything."""
    import json

    if not os.path.isdir(folder):
        return
    for name in os.listdir(folder):
        if not (name.startswith(f"tpreport-{pid}-") and name.endswith(".ndjson")):
            continue
        path = os.path.join(folder, name)
        with open(path, "rb") as log:
            first_line = log.readline()
        try:
            header = json.loads(first_line)
        except ValueError:
            continue
        if header.get("run") == run and header.get("host") == os.uname().nodename:  # others use the same pids
            with open(path, "ab") as log:
                log.write(json.dumps(record, separators=(",", ":")).encode() + b"\n")
