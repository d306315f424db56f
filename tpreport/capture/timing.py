"""GPU time per launch, from a pair of events that are read only once they have happened."""

from collections import deque
from collections.abc import Callable
from typing import Any

import torch

from tpreport.capture.journal import Journal

MOST_PENDING = 4096


class Timing:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.pending: deque[tuple[tuple[int, int], Any, Any]] = deque(maxlen=MOST_PENDING)
        self.streams: dict[int, Any] = {}

    def around(self, launch: tuple[int, int], handle: int, run: Callable[[], Any]) -> Any:
        start = None
        with self.journal.guard("GPU time"), self.journal.lock:
            self.collect()
            if handle and handle not in self.streams:
                self.streams[handle] = torch.cuda.ExternalStream(handle)
            stream = self.streams[handle] if handle else torch.cuda.default_stream()
            start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
            start.record(stream)
        result = run()
        if start:
            try:
                end.record(stream)
                self.pending.append((launch, start, end))
            except Exception as error:
                self.journal.trouble("GPU time", error)
        return result

    def collect(self) -> None:
        while self.pending and self.pending[0][2].query():
            launch, start, end = self.pending.popleft()
            self.journal.log.record("data", launch=launch, gpu_us=round(start.elapsed_time(end) * 1000, 3))
