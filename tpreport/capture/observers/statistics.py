"""Statistics of tensors as they were before a launch.

Reducing one small tensor takes a dozen kernel launches and a wait. So small tensors are only copied, and
the copies of many launches are reduced together.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import torch

from tpreport.capture.journal import Journal
from tpreport.capture.observers import moments
from tpreport.capture.observers.protocol import ObservedLaunch, Observer
from tpreport.capture.observers.unseen import unseen
from tpreport.log_format import DataRecord, TensorData

LARGEST_COPY = moments.BATCH // 8
MOST_WAITING = 256
LONGEST_WAIT_US = 1_000_000

_COMMON = {torch.float32, torch.float16, torch.bfloat16}
_UNORDERED = {torch.complex32, torch.complex64, torch.complex128, getattr(torch, "float4_e2m1fn_x2", None)}


@dataclass(slots=True)
class _Alike:
    """Copies of one shape, dtype and device, and where the statistics of each belong."""

    copies: list[Any] = field(default_factory=list)
    results: list[TensorData] = field(default_factory=list)


class Statistics(Observer):
    """Also describes each launch whose tensors were saved: one record holds both the statistics and the blobs."""

    subject = "tensor statistics"

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.waiting: list[DataRecord] = []
        self.groups: dict[object, _Alike] = defaultdict(_Alike)
        self.spare: dict[object, _Alike] = {}  # those of the batch before, to be used again
        self.elements = 0
        self.stream_handle: int | None = None
        self.stream: Any = None  # the one that makes the copies

    def before(self, launch: ObservedLaunch) -> None:
        if self.journal.settings.statistics or launch.blobs is not None:
            unseen(self._add, launch, launch.tensors())

    def flush(self) -> None:
        unseen(self._write_waiting)

    def _add(self, launch: ObservedLaunch, tensors: dict[str, Any]) -> None:
        if launch.stream != self.stream_handle:
            self._write_waiting()
            self.stream_handle = launch.stream
            self.stream = torch.cuda.current_stream() if torch.cuda.is_initialized() else None
        results: dict[str, TensorData] = {path: {} for path in tensors}
        if launch.blobs:
            results |= launch.blobs
        self.waiting.append({"type": "data", "launch": launch.key, "tensors": results})
        self._measure_or_copy(tensors, results)
        if self._is_due(launch):
            self._write_waiting()

    def _measure_or_copy(self, tensors: dict[str, Any], results: dict[str, TensorData]) -> None:
        targets: list[Any] = []
        sources: list[Any] = []
        for path, tensor in tensors.items():
            size, dtype = tensor.numel(), tensor.dtype
            if not size or dtype in _UNORDERED:
                continue
            if tensor.requires_grad:
                tensor = tensor.detach()
            if size > LARGEST_COPY:
                results[path].update(moments.summary(moments.of_large(tensor)))
                continue
            copy = self._reserve_copy(tensor, results[path])
            self.elements += size
            if dtype in _COMMON and (not sources or dtype is sources[0].dtype):
                targets.append(copy)
                sources.append(tensor)
            else:
                copy.copy_(tensor)
        if sources:
            torch._foreach_copy_(targets, sources)  # one kernel for all

    def _reserve_copy(self, tensor: Any, result: TensorData) -> Any:
        kind = tensor.shape, tensor.dtype, tensor.get_device()
        spare = self.spare.get(kind)
        copy = spare.copies.pop() if spare and spare.copies else _empty_like(tensor)
        group = self.groups[kind]
        group.copies.append(copy)
        group.results.append(result)
        return copy

    def _is_due(self, launch: ObservedLaunch) -> bool:
        if launch.is_new or launch.blobs is not None:  # written before the launch, to outlive a fault in it
            return True
        waited = launch.key.micros - self.waiting[0]["launch"].micros
        return waited > LONGEST_WAIT_US or self.elements >= moments.BATCH or len(self.waiting) >= MOST_WAITING

    def _write_waiting(self) -> None:
        waiting, groups = self.waiting, self.groups
        self.waiting, self.groups, self.elements = [], defaultdict(_Alike), 0
        if not waiting:
            return
        with torch.cuda.StreamContext(self.stream):
            for group in groups.values():
                rows = torch.stack(group.copies).reshape(len(group.copies), -1)
                for result, found in zip(group.results, moments.of_rows(rows)):
                    result.update(moments.summary(found))
        self.spare = groups
        self.journal.record_data(*waiting)


def _empty_like(tensor: Any) -> Any:
    with torch.inference_mode(False):  # it may be used again outside the program's inference mode
        return torch.empty(tensor.shape, dtype=tensor.dtype, device=tensor.device)
