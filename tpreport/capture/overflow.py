"""Where launches go once a process's log has used up its budget.

Each segment is then a file of its own, and only the latest are kept. Before one is deleted, its launches are added to
a summary, which names the segments that it covers. So whenever the process is killed, each launch is there once.
"""

import os
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter_ns
from typing import NamedTuple

from tpreport.capture.layouts import Planned, Route
from tpreport.capture.log import Log
from tpreport.capture.segment import Counted, Segment
from tpreport.log_format import Header, ThinnedRecord

KEPT_SEGMENTS = 1  # besides the one that is being written


class _Kind(NamedTuple):
    """What a thinned launch is still known by."""

    variant: str
    trial: bool
    route: Route

    @classmethod
    def of(cls, launch: Planned) -> "_Kind":
        context = launch.layout.site.context
        return cls(context.variant, context.trial, context.route)


class _Finished(NamedTuple):
    log: Log
    header: Header
    counts: list[Counted]


class Overflow:
    def __init__(self, main: Log) -> None:
        self._main = main
        self._finished: deque[_Finished] = deque()
        self._totals: dict[_Kind, Counted] = {}
        self._first_micros: int | None = None

    def new_log(self, segment_number: int) -> Log:
        return self._main.companion(f"{segment_number}.ndjson")

    def retire(self, segment: Segment, header: Header, tell: Callable[[str], None]) -> None:
        segment.log.close()
        self._finished.append(_Finished(segment.log, header, list(segment.counts())))
        if len(self._finished) <= KEPT_SEGMENTS:
            return
        oldest = self._finished.popleft()
        for example, launches in oldest.counts:
            earlier = self._totals.get(_Kind.of(example), Counted(example, 0))
            self._totals[_Kind.of(example)] = Counted(earlier.example, earlier.launches + launches)
        try:
            if self._write_summary(oldest.header):
                oldest.log.path.unlink(missing_ok=True)
        except OSError as error:  # the segment stays, and the next summary covers it
            tell(f"The log could not be thinned: {error.strerror}.")

    def _write_summary(self, last_covered: Header) -> bool:
        """It keeps one launch of each kind whole, so that no kernel is left without one to reproduce."""
        if self._first_micros is None:
            self._first_micros = last_covered["segment_micros"]
        log = self._main.companion("thinned.partial")
        with suppress(FileNotFoundError):
            log.path.unlink()
        log.record({**last_covered, "part": "summary", "segment_micros": self._first_micros})
        summary = Segment(log, size=0, clock=perf_counter_ns())
        others = [(summary.write_launch(*example)[0], launches - 1) for example, launches in self._totals.values()]
        log.record(ThinnedRecord(type="thinned", launches=others))
        is_whole = not log.broken
        log.close()
        if is_whole:
            os.replace(log.path, log.path.with_suffix(".ndjson"))
        return is_whole
