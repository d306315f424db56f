"""Leaves out what is a copy of another log or of a part of one, so that each record counts once.

A copy may be cut short, have other line ends or stand inside a joined file, so files are not compared. The records of
each process are: those that all stand in another place too, in the same order, are a copy.
"""

from collections import defaultdict
from collections.abc import Hashable

from msgspec import Struct, field

from tpreport.logs.harvest import UNKNOWN_PROCESS, Harvest
from tpreport.model import Process

_HEADER_AND_FIRST_RECORD = 8  # bytes of checksums


class _Stream(Struct):
    """What one process wrote into one of tritonparse's files, or into one of our segments."""

    process_id: str
    is_ours: bool
    harvests: list[Harvest] = []
    processes: list[Process] = []  # each harvest's record of the process
    marks: bytearray = field(default_factory=bytearray)
    labelled_copies: list["_Stream"] = []

    @property
    def family(self) -> Hashable:
        """What a copy has in common with its original, and few other streams do."""
        if self.is_ours:
            return bytes(self.marks[:_HEADER_AND_FIRST_RECORD])
        return self.processes[0].pid if self.processes else None

    @property
    def label(self) -> tuple[str | None, int | None] | None:
        """The host and the rank in the name of one of tritonparse's files. None if the file was renamed."""
        if self.is_ours or not self.processes:
            return None
        process = self.processes[0]
        if process.user is None and process.rank is None:
            return None
        return process.host, process.rank


def drop_copies(harvests: list[Harvest]) -> None:
    kept: dict[Hashable, list[_Stream]] = defaultdict(list)
    longest_first = sorted(_streams(harvests), key=lambda stream: (-len(stream.marks), stream.label is None))
    for stream in longest_first:
        rivals = kept[stream.family]
        if stream.process_id == UNKNOWN_PROCESS:  # it lacks its header, and could be from anywhere
            rivals = [other for family in kept.values() for other in family]
        original = next((other for other in rivals if _is_copy(stream, other)), None)
        if original is None:
            kept[stream.family].append(stream)
            continue
        if stream.label and not original.label:
            original.labelled_copies.append(stream)
        for harvest in stream.harvests:
            harvest.forget(stream.process_id)
    for stream in longest_first:
        _take_label(stream)


def _streams(harvests: list[Harvest]) -> list[_Stream]:
    streams: dict[Hashable, _Stream] = {}
    for number, harvest in enumerate(harvests):
        is_ours = harvest.writer == "tpreport"
        for process_id, marks in harvest.marks.items():
            key = number if is_ours else (harvest.place, process_id)
            stream = streams.setdefault(key, _Stream(process_id, is_ours))
            stream.harvests.append(harvest)
            stream.processes += [process for process in harvest.processes if process.id == process_id]
            stream.marks += marks
        harvest.marks = {}
    return [stream for stream in streams.values() if stream.marks]


def _is_copy(stream: _Stream, other: _Stream) -> bool:
    """Two ranks in containers of their own can have one pid, and write the very same records."""
    if stream.label and other.label and stream.label != other.label:
        return False
    return stream.marks in other.marks


def _take_label(stream: _Stream) -> None:
    """A joined file has lost what the names of its parts say. If they say different things, it stays unknown."""
    if len({copy.label for copy in stream.labelled_copies}) != 1:
        return
    labelled = stream.labelled_copies[0].processes[0]
    for process in stream.processes:
        process.user = labelled.user
        process.host = labelled.host
        if process.rank is None:
            process.rank = labelled.rank
