"""The state that all hooks of one recording share within one process."""

import getpass
import itertools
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
from tpreport.capture.layouts import Sequence
from tpreport.capture.log import Log, summarise, warn
from tpreport.capture.overflow import Overflow
from tpreport.capture.segment import Segment
from tpreport.capture.settings import Settings
from tpreport.capture.stack_tree import Node
from tpreport.log_format import DataRecord, Header, LaunchKey, NoteRecord, Record

if TYPE_CHECKING:
    from tpreport.capture.compiled_graphs import GraphCall
    from tpreport.capture.observers.protocol import ObservedLaunch

SEGMENT = 1 << 20
SMALLEST_SEGMENT = 16 << 10  # under a budget of less than a segment
MOST_NOTES = 20
_RANKS = ("RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID")


class ThreadState(threading.local):
    trial = False
    variant: str | None = None  # the last one that a trial compiled or launched
    next_launch: "ObservedLaunch | None" = None  # recorded, and about to reach the driver
    graph_call: "GraphCall | None" = None  # of the compiled graph that it is running
    capture: Sequence | None = None  # of the CUDA graph whose capture it began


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
        self.segment: Segment | None = None  # where launches go
        self.before_segment: list[Callable[[], None]] = []
        self._on_open = on_open
        self._identity = Identity()
        self._notes: set[str] = set()
        self._segment_numbers = itertools.count()
        self._segment_header = self.log.bare_header()
        self._header_due = 0  # once launches go elsewhere: the size at which the log needs another header
        self._overflow = Overflow(self.log)

    @property
    def is_open(self) -> bool:
        """Whether anything has been recorded."""
        return self.segment is not None

    def now(self) -> float:
        """Seconds since the epoch, by the clock of the launches."""
        return self.start + (time.perf_counter_ns() - self.clock) / 1e9

    def wants(self, *names: str) -> bool:
        globs = self.settings.kernels
        return not globs or any(fnmatchcase(name, glob) for name in names for glob in globs)

    def record(self, record: Record) -> None:
        """A record that refers to no other. It is kept whatever the budget."""
        with self.lock:
            if self.current_segment().log is not self.log and self.log.written > self._header_due:
                self.log.record(self._next_header())
                self._header_due = self.log.written + SEGMENT
            self.log.record(record)

    def record_data(self, *records: DataRecord) -> None:
        """They name launches, and so go where those are."""
        if self.segment:
            self.segment.log.record(*records)

    def write_sequence(self, sequence: Sequence, callers: Node) -> tuple[Segment, LaunchKey]:
        with self.lock:
            segment = self.segment
            if segment is None or segment.log.written > segment.end:
                segment = self.current_segment()
            return segment, segment.write_sequence(sequence, callers)

    def current_segment(self) -> Segment:
        """A new one if that is due, or if the process has learnt its rank or GPU."""
        with self.lock:
            identity = Identity(_rank(), self._identity.gpu or _gpu())
            segment = self.segment
            if segment is not None and segment.log.written <= segment.end and identity == self._identity:
                return segment
            self._identity = identity
            return self._start_segment()

    def _start_segment(self) -> Segment:
        earlier = self.segment
        earlier_header = self._segment_header
        if earlier:
            earlier.end = sys.maxsize  # the callbacks may write a note
            for callback in self.before_segment:
                callback()
        header = self._segment_header = self._next_header()
        log = self.log
        if log.written > self.settings.log_budget and not log.broken:
            log = self._overflow.new_log(header["segment"])
            header["part"] = "recent"
        log.record(header)
        size = min(SEGMENT, max(self.settings.log_budget, SMALLEST_SEGMENT))
        segment = self.segment = Segment(log, size, self.clock + header["segment_micros"] * 1000)
        if earlier is None:
            self._on_open()
        elif earlier.log is not self.log:
            self._overflow.retire(earlier, earlier_header, self.note)
        return segment

    def _next_header(self) -> Header:
        header = self.log.bare_header()
        header["segment"] = next(self._segment_numbers)
        header["segment_micros"] = (time.perf_counter_ns() - self.clock) // 1000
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

    def close(self) -> None:
        self.log.close()
        if self.segment:
            self.segment.log.close()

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
