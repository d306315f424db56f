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
from typing import TYPE_CHECKING, Any, NamedTuple

import tpreport
from tpreport.capture.log import Log, summarise, warn
from tpreport.capture.settings import Settings
from tpreport.log_format import Header, NoteRecord, Record

if TYPE_CHECKING:
    from tpreport.capture.observers.protocol import ObservedLaunch

SEGMENT = 1 << 20
MOST_NOTES = 20
_RANKS = ("RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID")


class ThreadState(threading.local):
    trial = False
    variant: str | None = None  # the last one that a trial compiled or launched
    next_launch: "ObservedLaunch | None" = None  # recorded, and about to reach the driver


class Identity(NamedTuple):
    """What a process may learn about itself only after it has started to record."""

    rank: int | None = None
    gpu: str | None = None


class Journal:
    """The log is a series of segments. Each starts with a header and refers to nothing before it, which keeps
    the recorder's tables small and lets a reader decode segments in parallel."""

    test: str | None = None  # the one that pytest is running; current_test.py keeps it so

    def __init__(self, settings: Settings, on_open: Callable[[], None]) -> None:
        self.settings = settings
        self.log = Log(settings.output)
        self.lock = threading.RLock()
        self.thread = ThreadState()
        self.start = time.time()
        self.clock = time.perf_counter_ns()
        self.segment_end = -1  # the log's size at which the next segment is due
        self.before_segment: list[Callable[[], None]] = []
        self._on_open = on_open
        self._identity = Identity()
        self._notes: set[str] = set()

    @property
    def is_open(self) -> bool:
        """Whether anything has been recorded."""
        return self.segment_end >= 0

    def wants(self, *names: str) -> bool:
        globs = self.settings.kernels
        return not globs or any(fnmatchcase(name, glob) for name in names for glob in globs)

    def record(self, record: Record) -> None:
        """A record that refers to no other."""
        with self.lock:
            self.turn_page()
            self.log.record(record)

    def turn_page(self) -> None:
        """Start a segment if one is due, or if the process has learnt its rank or GPU."""
        identity = Identity(_rank(), self._identity.gpu or _gpu())
        if self.log.written <= self.segment_end and identity == self._identity:
            return
        was_open = self.is_open
        self._identity = identity
        self.segment_end = self.log.written + SEGMENT
        for callback in self.before_segment:
            callback()
        self.log.record(self._header())
        if not was_open:
            self._on_open()

    def _header(self) -> Header:
        header = self.log.bare_header()
        header["pid"] = os.getpid()
        header["rank"] = self._identity.rank
        header["gpu"] = self._identity.gpu
        header["start"] = self.start
        header["run"] = self.settings.run
        header["command"] = self.settings.command
        header["run_start"] = self.settings.run_start
        header["dry"] = self.settings.target is not None
        header["versions"] = _versions()
        _add_private_names(header)
        return header

    def note(self, text: str, loud: bool = True) -> None:
        """Tell the report, and the user, once."""
        if text not in self._notes and len(self._notes) < MOST_NOTES:
            self._notes.add(text)
            self.record(NoteRecord(type="note", text=text))
            if loud and not self.log.broken:
                warn(text)

    def trouble(self, what: str, error: Exception) -> None:
        with suppress(Exception):
            self.note(f"{what} could not be recorded ({summarise(error)}).")

    @contextmanager
    def guard(self, what: str) -> Iterator[None]:
        """Nothing that goes wrong in recording reaches the program."""
        try:
            yield
        except Exception as error:
            self.trouble(what, error)


def _rank() -> int | None:
    distributed = sys.modules.get("torch.distributed")
    if distributed and hasattr(distributed, "is_initialized") and distributed.is_initialized():
        return int(distributed.get_rank())
    for name in _RANKS:
        if os.environ.get(name, "").isdecimal():
            return int(os.environ[name])
    return None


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
    for name in ("triton", "torch"):
        if version := getattr(sys.modules.get(name), "__version__", None):
            versions[name] = str(version)
    return versions


def _add_private_names(header: Header) -> None:
    """Recorded so that a report can leave them out."""
    header["host"] = socket.gethostname()
    header["home"] = os.path.expanduser("~")
    with suppress(OSError, KeyError):  # a container's user may have no name
        header["user"] = getpass.getuser()
    with suppress(OSError):  # the folder may have been deleted
        header["cwd"] = os.getcwd()
