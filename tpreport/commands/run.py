"""Runs a command with recording on, passing its output, signals and status through."""

import os
import resource
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path
from types import FrameType
from typing import NoReturn

from tpreport.capture.log import Log, warn
from tpreport.capture.settings import Settings

_FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_FORWARDED = (*_FROM_KEYBOARD, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)


def run(command: Sequence[str], settings: Settings) -> int:
    """The command's status; negative if a signal ended it."""
    earlier = set(Path(settings.output).glob("tpreport-*.ndjson"))
    if earlier:
        warn(f"{settings.output} already holds logs; a report of the folder will show both runs.")
    try:
        child = subprocess.Popen(command, env=os.environ | settings.environment(), close_fds=False)
    except OSError as error:
        warn(f"cannot run {command[0]}: {error.strerror}.")
        return 127 if isinstance(error, FileNotFoundError) else 126

    def forward(number: int, frame: FrameType | None) -> None:
        if number not in _FROM_KEYBOARD or not _in_foreground():  # the terminal has sent it to the child as well
            child.send_signal(number)

    handlers = {number: signal.signal(number, forward) for number in _FORWARDED}
    status = child.wait()
    for number, handler in handlers.items():
        signal.signal(number, handler)
    if set(Path(settings.output).glob("tpreport-*.ndjson")) - earlier:
        log = Log(settings.output)  # a killed process cannot say how it ended
        log.header()
        log.record("status", run=settings.run, status=status)
        log.close()
    else:
        warn("nothing was recorded: the command compiled no matching Triton kernel, or its Python ignores PYTHONPATH.")
    return status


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
