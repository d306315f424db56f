"""GPU time per launch, from a pair of events that are read only once they have happened."""

from collections import deque
from typing import Any, NamedTuple

import torch

from tpreport.capture.journal import Journal
from tpreport.capture.observers.protocol import ObservedLaunch, Observer
from tpreport.log_format import DataRecord, LaunchKey

MOST_PENDING = 4096


class _Interval(NamedTuple):
    launch: LaunchKey
    stream: Any
    start: Any
    end: Any


class Timing(Observer):
    subject = "GPU time"
    brackets = True

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.started: dict[int, _Interval] = {}  # by the launch's id(): several threads may be launching
        self.pending: deque[_Interval] = deque(maxlen=MOST_PENDING)
        self.streams: dict[int, Any] = {}

    def before(self, launch: ObservedLaunch) -> None:
        self.flush()
        stream = self._stream(launch.stream)
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        self.started[id(launch)] = _Interval(launch.key, stream, start, end)
        start.record(stream)

    def after(self, launch: ObservedLaunch) -> None:
        interval = self.started.pop(id(launch))
        interval.end.record(interval.stream)
        self.pending.append(interval)

    def flush(self) -> None:
        while self.pending and self.pending[0].end.query():
            interval = self.pending.popleft()
            micros = round(interval.start.elapsed_time(interval.end) * 1000, 3)
            self.journal.record_data(DataRecord(type="data", launch=interval.launch, gpu_us=micros))

    def _stream(self, handle: int) -> Any:
        if not handle:
            return torch.cuda.default_stream()
        if handle not in self.streams:
            self.streams[handle] = torch.cuda.ExternalStream(handle)
        return self.streams[handle]
