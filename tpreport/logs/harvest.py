"""What one block of a log yields, in terms that both formats share."""

import hashlib
import re
from array import array
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from msgspec import Struct, field, msgpack

from tpreport.errors import Malformed
from tpreport.logs.lives import Lives
from tpreport.model import Batch, Call, Frame, PackedBatch, Problem, Process, Tuning, Variant
from tpreport.model.launches import Row, pack_batch

MOST_PROBLEMS = 200
DEEPEST_VALUE = 32
UNKNOWN_PROCESS = "unknown"

_LIBRARY = re.compile(r"^<|/(site|dist)-packages/|/lib/python3|/python/triton/|/\w\w/c\w{51}\.py$|/bin/[\w.-]+$")
_RECORDER = re.compile(r"tritonparse/structured_logging\.py$")


class Harvest(Struct):
    place: str = ""  # the full path of the log
    writer: Literal["tpreport", "tritonparse"] = "tpreport"
    segment: int = 0
    part: Literal["recent", "summary"] | None = None  # as in log_format.Header
    has_totals: bool = False  # the record that ends a summary was read
    marks: dict[str, "array[int]"] = {}  # by process, a checksum of each record in order, by which copies are known
    processes: list[Process] = []
    variants: list[tuple[str, Variant]] = []  # with the process that recorded each
    stages: list[tuple[str, str, bytes]] = []  # hash, stage, packed text
    batches: list[PackedBatch] = []
    tunings: list[tuple[str, Tuning]] = []
    stacks: dict[str, tuple[Frame, ...]] = {}
    lives: Lives = field(default_factory=Lives)
    notes: list[str] = []
    problems: list[Problem] = []
    skipped: int = 0
    unknown_types: set[str] = set()
    parsed: bool = False  # by tritonparse, from its raw log
    exported: bool = False  # by tpreport

    def forget(self, process_id: str) -> None:
        """Drop what one process recorded."""
        self.processes = [process for process in self.processes if process.id != process_id]
        self.variants = [(by, variant) for by, variant in self.variants if by != process_id]
        self.batches = [batch for batch in self.batches if batch.process != process_id]
        self.tunings = [(by, tuning) for by, tuning in self.tunings if by != process_id]
        if self.writer == "tpreport":  # a segment is of one process, so all else in it is that one's too
            self.stages = []
            self.notes = []
            self.lives = Lives()

    def skip(self, problem: Problem) -> None:
        self.skipped += 1
        if len(self.problems) < MOST_PROBLEMS:
            self.problems.append(problem)

    def keep(self, stack: "Stack") -> str:
        self.stacks[stack.key] = stack.frames
        return stack.key


class Stack(NamedTuple):
    key: str
    frames: tuple[Frame, ...]


def make_stack(frames: Iterable[tuple[str, int, str, str]]) -> Stack:
    kept = tuple(frame for raw in frames if (frame := _frame(*raw)))
    return Stack(hashlib.blake2b(msgpack.encode(kept), digest_size=8).hexdigest(), kept)


@lru_cache(4096)
def _frame(file: str, line: int, name: str, code: str) -> Frame | None:
    if _RECORDER.search(file):
        return None
    if abs(line) >= 1 << 63:
        raise Malformed("a line number is out of range")
    return Frame(file, line, name, code, library=bool(_LIBRARY.search(file)))


class Slot(NamedTuple):
    """Where the launches of one call go."""

    rows: list[Row]
    index: int  # type: ignore[assignment]  # of the call in its batch; tuple's method of this name is not needed


class _BatchKey(NamedTuple):
    process: str
    rank: int | None
    name: str
    variant: str | None


class Batcher:
    """Sorts a block's launches into batches."""

    def __init__(self) -> None:
        self.batches: dict[_BatchKey, Batch] = {}

    def slot(self, process: str, rank: int | None, name: str, call: Call) -> Slot:
        try:
            msgpack.encode(call)  # tried now, so that it costs this record and not the whole block
        except OverflowError as error:
            raise Malformed("a number is out of range") from error
        key = _BatchKey(process, rank, name, call.variant)
        if key not in self.batches:
            self.batches[key] = Batch()
        batch = self.batches[key]
        batch.calls.append(call)
        return Slot(batch.rows, len(batch.calls) - 1)

    def finish(self) -> list[PackedBatch]:
        return [
            PackedBatch(
                key.name,
                key.variant,
                key.process,
                key.rank,
                sum(row.count for row in batch.rows),
                batch.rows[0].time,
                batch.rows[-1].time,
                pack_batch(batch),
            )
            for key, batch in self.batches.items()
            if batch.rows
        ]
