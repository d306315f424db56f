"""Launches, held compressed so that a million of them take a few megabytes."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Literal

import zstandard
from msgspec import Struct, msgpack, structs

from tpreport.model.values import Tensor, Value, leaves


class Call(Struct, frozen=True, array_like=True, cache_hash=True):
    """Everything that repeated launches have in common."""

    variant: str | None
    grid: tuple[int, ...] | None
    names: tuple[str, ...] | None  # None if the arguments were not recorded
    values: tuple[Value, ...]
    stack: str | None
    stream: int | None
    trial: bool = False
    captured: bool = False  # into a CUDA graph, whose replays were not seen
    test: str | None = None
    replayed: bool = False  # made by a CUDA graph's replay
    thinned: bool = False  # the log passed its budget, and kept only the number of these

    @property
    def arguments(self) -> dict[str, Value]:
        return dict(zip(self.names or (), self.values))

    def tensors(self) -> dict[str, Tensor]:
        parts = (part for name, value in self.arguments.items() for part in leaves(name, value))
        return {path: value for path, value in parts if isinstance(value, Tensor)}


class TensorData(Struct, frozen=True, omit_defaults=True):
    """A tensor's contents before a launch."""

    min: float | None = None
    max: float | None = None
    mean: float | None = None
    std: float | None = None
    nans: int | None = None
    infs: int | None = None
    non_finite: bool = False  # set even where the counts are unknown
    blob: str | None = None  # its BLAKE2b hash
    blob_extent: Literal["view", "storage"] | None = None  # None if the log does not say


class Launch(Struct, frozen=True):
    number: int  # from 0 within its kernel, process by process
    call: Call
    process: str
    rank: int | None
    time: float | None  # seconds since the epoch
    gpu_us: float | None
    data: dict[str, TensorData] | None
    count: int = 1  # more only from `Launches.runs`, where it stands for itself and those that follow it


class Row(Struct, array_like=True, gc=False):
    """What sets one launch apart from the others of its call."""

    order: int  # within its block, among the launches of other variants
    call: int  # an index into its batch's calls
    time: float | None
    gpu_us: float | None
    data: dict[str, TensorData] | None
    count: int = 1  # of launches alike


class Batch(Struct, array_like=True):
    """One process's launches of one variant within one block of a log."""

    calls: list[Call] = []
    rows: list[Row] = []


class PackedBatch(Struct):
    name: str
    variant: str | None
    process: str
    rank: int | None
    count: int
    start: float | None
    end: float | None
    packed: bytes
    block: int = 0


_decode = msgpack.Decoder(Batch).decode


def pack_batch(batch: Batch) -> bytes:
    # The copy drops the compressor's slack: its result keeps a buffer as large as the input.
    return bytes(memoryview(zstandard.compress(msgpack.encode(batch), 1)))


class Launches(Struct):
    """A kernel's launches in order. Iterating unpacks one block of the log at a time."""

    batches: list[PackedBatch] = []
    clean: Callable[[Call], Call] | None = None  # applied to each call as it is unpacked

    def __len__(self) -> int:
        return sum(batch.count for batch in self.batches)

    def __iter__(self) -> Iterator[Launch]:
        for launch in self.runs():
            if launch.count == 1:
                yield launch
                continue
            for number in range(launch.number, launch.number + launch.count):
                yield structs.replace(launch, number=number, count=1)

    def runs(self) -> Iterator[Launch]:
        """Like iterating, but many launches alike may come as one. A long job has too many to go through singly."""
        number = 0
        for (process, rank, _), packed in groupby(self.batches, attrgetter("process", "rank", "block")):
            block = self._unpack(packed)
            for row in block.rows:
                yield Launch(number, block.calls[row.call], process, rank, row.time, row.gpu_us, row.data, row.count)
                number += row.count

    def _unpack(self, packed: Iterable[PackedBatch]) -> Batch:
        """The batches of one block, which each hold one variant, as one batch in the log's order."""
        whole = Batch()
        for part in packed:
            batch = _decode(zstandard.decompress(part.packed))
            if earlier_calls := len(whole.calls):
                for row in batch.rows:
                    row.call += earlier_calls
            whole.calls += map(self.clean, batch.calls) if self.clean else batch.calls
            whole.rows += batch.rows
        whole.rows.sort(key=attrgetter("order"))
        return whole
