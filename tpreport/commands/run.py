"""Runs a command with recording on, passing its output, signals and status through."""

import os
import resource
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import NoReturn, Self

from tpreport.capture.children import append_to_logs
from tpreport.capture.log import Log, warn
from tpreport.capture.settings import Settings
from tpreport.log_format import EndRecord, StatusRecord

_FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_FORWARDED = (*_FROM_KEYBOARD, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)
_NOT_FOUND = 127  # as a shell reports it
_NOT_RUNNABLE = 126


def run(command: Sequence[str], settings: Settings) -> int:
    """The command's status; negative if a signal ended it."""
    earlier = _logs_in(settings.output)
    with _SignalRelay() as relay:
        try:
            child = relay.start(command, os.environ | settings.environment())
        except OSError as error:
            warn(f"cannot run {command[0]}: {error.strerror}.")
            return _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_RUNNABLE
        status = child.wait()
    if _logs_in(settings.output) - earlier:
        _record_status(settings, child.pid, status)
    else:
        warn("nothing was recorded: the command compiled no matching Triton kernel, or its Python ignores PYTHONPATH.")
    return status


def _record_status(settings: Settings, pid: int, status: int) -> None:
    """A killed process cannot say how it ended."""
    with suppress(OSError):  # the log below warns of a folder that cannot be written
        append_to_logs(settings.output, settings.run, pid, EndRecord(type="end", status=status))
    log = Log(settings.output)
    log.record(log.bare_header(), StatusRecord(type="status", run=settings.run, status=status, pid=pid))
    log.close()


def _logs_in(folder: str) -> set[Path]:
    return set(Path(folder).glob("tpreport-*.ndjson"))


class _SignalRelay:
    """Passes signals on to a child. Those that arrive while it is being started are held until it is there."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._held: list[int] = []
        self._handlers = {number: signal.getsignal(number) for number in _FORWARDED}

    def __enter__(self) -> Self:
        for number in _FORWARDED:
            signal.signal(number, self._relay)
        return self

    def start(self, command: Sequence[str], environment: dict[str, str]) -> subprocess.Popen[bytes]:
        ignored = [number for number, handler in self._handlers.items() if handler == signal.SIG_IGN]

        def ignore_again() -> None:
            """The child inherits what nohup or a shell ignores, as it would without us."""
            for number in ignored:
                signal.signal(number, signal.SIG_IGN)

        self._child = subprocess.Popen(
            command, env=environment, close_fds=False, preexec_fn=ignore_again if ignored else None
        )
        for held in self._held:
            self._child.send_signal(held)
        return self._child

    def __exit__(self, *exception: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def _relay(self, number: int, frame: FrameType | None) -> None:
        if self._child is None:
            self._held.append(number)
        elif number not in _FROM_KEYBOARD or not _in_foreground():  # else the terminal has sent it to the child too
            self._child.send_signal(number)


def _in_foreground() -> bool:
    try:
        with open("/dev/tty") as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


def exit_like(status: int) -> NoReturn:
    """End as the command did, by the same signal if one ended it."""
    if status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    raise SystemExit(status if status >= 0 else 128 - status)
