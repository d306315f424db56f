"""The state that all hooks of one recording share within one process."""

import getpass
import os
import platform
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from typing import Any

import tpreport
from tpreport.capture.log import Log, warn
from tpreport.capture.settings import Settings

SEGMENT = 1 << 20
_RANKS = ("RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID")


class ThreadState(threading.local):
    trial = False
    variant: str | None = None  # the last one that a trial compiled or launched
    timed: tuple[tuple[int, int], int] | None = None  # the launch about to be made, and its stream


class Journal:
    """The log is a series of segments. Each starts with a header and refers to nothing before it, which keeps
    the recorder's tables small and lets a reader decode segments in parallel."""

    test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0] or None  # the plugin keeps this current

    def __init__(self, settings: Settings, on_open: Callable[[], None]) -> None:
        self.settings = settings
        self.log = Log(settings.output)
        self.lock = threading.RLock()
        self.thread = ThreadState()
        self.start, self.clock = time.time(), time.perf_counter_ns()
        self.segment_end = -1  # the log's size at which the next segment is due
        self.before_segment: list[Callable[[], None]] = []
        self._on_open = on_open
        self._identity: tuple[int | None, str | None] = (None, None)
        self._notes: set[str] = set()

    def wants(self, *names: str) -> bool:
        globs = self.settings.kernels
        return not globs or any(fnmatchcase(name, glob) for name in names for glob in globs)

    def record(self, kind: str, **fields: Any) -> None:
        """A record that refers to no other."""
        with self.lock:
            self.turn_page()
            self.log.record(kind, **fields)

    def turn_page(self) -> bool:
        """Start a segment if one is due, or if the process has learnt its rank or GPU."""
        identity = (_rank(), self._identity[1] or _gpu())
        if self.log.written <= self.segment_end and identity == self._identity:
            return False
        first, self._identity = self.segment_end < 0, identity
        self.segment_end = self.log.written + SEGMENT
        for callback in self.before_segment:
            callback()
        self.log.header(pid=os.getpid(), rank=identity[0], gpu=identity[1], start=self.start, run=self.settings.run,
                        dry=self.settings.target is not None, versions=_versions(), **_private_names())  # fmt: skip
        if first:
            self._on_open()
        return True

    def note(self, text: str, loud: bool = True) -> None:
        """Tell the report, and the user, once."""
        if text not in self._notes and len(self._notes) < 20:
            self._notes.add(text)
            self.record("note", text=text)
            if loud and not self.log.broken:
                warn(text)

    def trouble(self, what: str, error: Exception) -> None:
        with suppress(Exception):
            self.note(
                f"{what} could not be recorded ({type(error).__name__}: {str(error).partition(chr(10))[0][:200]})."
            )

    @contextmanager
    def guard(self, what: str) -> Iterator[None]:
        """Nothing that goes wrong in recording reaches the program."""
        try:
            yield
        except Exception as error:
            self.trouble(what, error)


def _rank() -> int | None:
    distributed = sys.modules.get("torch.distributed")
    if hasattr(distributed, "is_initialized") and distributed and distributed.is_initialized():
        return int(distributed.get_rank())
    return next((int(os.environ[name]) for name in _RANKS if os.environ.get(name, "").isdecimal()), None)


def cuda() -> Any:
    """`torch.cuda`, if this process has started it: recording must not."""
    module = sys.modules.get("torch.cuda")
    return module if module and hasattr(module, "is_initialized") and module.is_initialized() else None


def is_capturing() -> bool:
    """While a stream captures a CUDA graph, nothing may wait for the GPU or read from it."""
    module = cuda()
    return bool(module and module.is_current_stream_capturing())


def _gpu() -> str | None:
    return str(cuda().get_device_name()) if cuda() else None


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "tpreport": tpreport.__version__}
    return versions | {
        name: str(found)
        for name in ("triton", "torch")
        if (found := getattr(sys.modules.get(name), "__version__", None))
    }


def _private_names() -> dict[str, str]:
    """Recorded so that a report can leave them out."""
    names = {"host": socket.gethostname(), "home": os.path.expanduser("~")}
    for key, lookup in (("user", getpass.getuser), ("cwd", os.getcwd)):
        with suppress(OSError, KeyError):
            names[key] = lookup()
    return names
