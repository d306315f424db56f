"""Learns a CUDA graph's launches while it is captured, and writes one short line for each replay."""

import weakref
from typing import Any

from tpreport.capture.journal import Journal, is_capturing
from tpreport.capture.launches import Launches
from tpreport.capture.layouts import Sequence

_CAPTURED_EARLIER = (
    "A CUDA graph was captured before recording began. Its replays may have launched kernels that the report lacks."
)


class CudaGraphs:
    def __init__(self, journal: Journal, launches: Launches) -> None:
        self._journal = journal
        self._launches = launches
        self._sequences: weakref.WeakKeyDictionary[Any, Sequence] = weakref.WeakKeyDictionary()

    def begin_capture(self, graph: Any) -> None:
        sequence = self._sequences[graph] = self._journal.thread.capture = Sequence()
        self._launches.captures.append(sequence)

    def end_capture(self, graph: Any) -> None:
        self._journal.thread.capture = None
        sequence = self._sequences.get(graph)
        if sequence in self._launches.captures:
            self._launches.captures.remove(sequence)

    def replay(self, graph: Any) -> None:
        sequence = self._sequences.get(graph)
        if sequence is None:
            self._journal.note(_CAPTURED_EARLIER)
        elif self._launches.captures and is_capturing():  # it becomes a part of another graph
            self._launches.current_capture().launches += sequence.launches
        elif sequence.launches:
            self._journal.write_sequence(sequence, sequence.callers)  # each launch keeps the stack of its capture
