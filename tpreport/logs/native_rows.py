"""Turns the launch lines of one segment into rows.

A line that runs a sequence stands for all its launches, so a megabyte of them may be a hundred million. Past a limit,
the runs of each sequence are therefore folded: a row then stands for many alike, with their number.
"""

from collections import Counter

from msgspec import Struct

from tpreport.logs.harvest import Slot
from tpreport.model import TensorData
from tpreport.model.launches import Row

MOST_UNFOLDED = 50_000  # launches of sequences
LAST_UNFOLDED = 8  # lines
FOLDS = 16  # into which the other lines are divided, so that the timeline keeps its shape

type Key = tuple[int, int]  # a LaunchKey


class Occurrence(Struct, gc=False):
    id: int
    micros: int
    slots: list[Slot]  # one for a launch, and more for a sequence


class Rows:
    def __init__(self) -> None:
        self.occurrences: list[Occurrence] = []
        self.tensors: dict[Key, dict[str, TensorData]] = {}
        self.gpu_us: dict[Key, float | None] = {}
        self.cuts: dict[Key, int] = {}
        self._order = 0
        self._start: float | None = None
        self._folded: Counter[int] = Counter()
        self._latest: dict[int, Occurrence] = {}

    def file(self, start: float | None) -> None:
        """To be called when the segment has been read: measurements and corrections follow their launches."""
        self._start = start
        room = MOST_UNFOLDED
        fold_length = len(self.occurrences) // FOLDS + 1
        foldable = len(self.occurrences) - LAST_UNFOLDED
        has_more = bool(self.tensors or self.gpu_us or self.cuts)
        for position, occurrence in enumerate(self.occurrences):
            if self._folded and (position % fold_length == 0 or position == foldable):
                self._file_folded()
            is_sequence = len(occurrence.slots) > 1
            if has_more and self._file_special(occurrence):
                continue
            if is_sequence and room <= 0 and position < foldable:
                self._folded[occurrence.id] += 1
                self._latest[occurrence.id] = occurrence
                continue
            if is_sequence:
                room -= len(occurrence.slots)
            self.add(occurrence.slots, occurrence.micros)

    def add(self, slots: list[Slot], micros: int, count: int = 1) -> None:
        time = None if self._start is None else self._start + micros / 1e6
        for rows, index in slots:
            self._order += 1
            rows.append(Row(self._order, index, time, None, None, count))

    def _file_special(self, occurrence: Occurrence) -> bool:
        """Whether it was cut short or measured, and so is filed now."""
        key = occurrence.id, occurrence.micros
        if key in self.cuts:
            self.add(occurrence.slots[: self.cuts.pop(key)], occurrence.micros)
            return True
        if len(occurrence.slots) != 1:
            return False
        self.add(occurrence.slots, occurrence.micros)
        row = occurrence.slots[0].rows[-1]
        row.gpu_us = self.gpu_us.get(key)
        row.data = self.tensors.get(key)
        return True

    def _file_folded(self) -> None:
        for sequence, count in self._folded.items():
            latest = self._latest[sequence]
            self.add(latest.slots, latest.micros, count)
        self._folded.clear()
