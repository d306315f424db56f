"""Launches, held compressed so that a million of them take a few megabytes."""

from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter

import zstandard
from msgspec import Struct, msgpack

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
    captured: bool = False  # into a CUDA graph, whose replays cannot be seen
    test: str | None = None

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


class Launch(Struct, frozen=True):
    number: int  # from 0 within its kernel, process by process
    call: Call
    process: str
    rank: int | None
    time: float | None  # seconds since the epoch
    gpu_us: float | None
    data: dict[str, TensorData] | None


Row = tuple[int, int, float | None, float | None, dict[str, TensorData] | None]  # line, call, time, gpu_us, data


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
        number = 0
        for (process, rank, _), group in groupby(self.batches, lambda batch: (batch.process, batch.rank, batch.block)):
            batches = [_decode(zstandard.decompress(batch.packed)) for batch in group]
            if self.clean:
                batches = [Batch(list(map(self.clean, batch.calls)), batch.rows) for batch in batches]
            rows = [(row[0], batch.calls[row[1]], row) for batch in batches for row in batch.rows]
            rows.sort(key=itemgetter(0))
            for _, call, (_, _, time, gpu_us, data) in rows:
                yield Launch(number, call, process, rank, time, gpu_us, data)
                number += 1
