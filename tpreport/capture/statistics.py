"""Statistics of tensors as they were before a launch.

Reducing one small tensor takes a dozen kernel launches and a wait. So small tensors are only copied, and
the copies of many launches are reduced together.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import torch

from tpreport.capture.journal import Journal

BATCH = 1 << 22  # elements reduced at once, which bounds the extra memory
LARGEST_COPY = BATCH // 8
MOST_WAITING = 256
LONGEST_WAIT_US = 1_000_000

_COMMON = {torch.float32, torch.float16, torch.bfloat16}
_UNORDERED = {torch.complex32, torch.complex64, torch.complex128, getattr(torch, "float4_e2m1fn_x2", None)}

Moments = list[float]  # of the finite values: count, min, max, mean, summed squared deviations; then NaNs and Infs
Results = dict[str, dict[str, Any]]


class Statistics:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.waiting: list[tuple[tuple[int, int], Results]] = []
        self.copies: dict[tuple[Any, ...], list[tuple[Any, dict[str, Any]]]] = defaultdict(list)
        self.spare = dict(self.copies)  # those of the batch before, to be used again
        self.elements = 0
        self.stream: tuple[int, Any] = (-1, None)

    def add(
        self, launch: tuple[int, int], stream: int, tensors: dict[str, Any], blobs: dict[str, str | None], urgent: bool
    ) -> None:
        """`urgent` results are written before the launch, so that they outlive a fault in it."""
        if stream != self.stream[0]:
            self.flush()
            self.stream = stream, torch.cuda.current_stream() if torch.cuda.is_initialized() else None
        results: Results = {}
        self.waiting.append((launch, results))
        targets: list[Any] = []
        sources: list[Any] = []
        for path, tensor in tensors.items():
            result = results[path] = {"blob": blobs[path]} if blobs.get(path) else {}
            size, dtype = tensor.numel(), tensor.dtype
            if not size or dtype in _UNORDERED:
                continue
            tensor = tensor.detach() if tensor.requires_grad else tensor
            if size > LARGEST_COPY:
                result |= _summary([_moments(piece.reshape(1, -1))[0] for piece in _pieces(tensor)])
            else:
                kind = tensor.shape, dtype, tensor.get_device()
                spare = self.spare.get(kind)
                copy = spare.pop()[0] if spare else _like(tensor)
                self.copies[kind].append((copy, result))
                self.elements += size
                if dtype in _COMMON and (not sources or dtype is sources[0].dtype):
                    targets.append(copy)
                    sources.append(tensor)
                else:
                    copy.copy_(tensor)
        if sources:
            torch._foreach_copy_(targets, sources)  # one kernel for all
        late = launch[1] - self.waiting[0][0][1] > LONGEST_WAIT_US
        if urgent or late or self.elements >= BATCH or len(self.waiting) >= MOST_WAITING:
            self.flush()

    def flush(self) -> None:
        waiting, copies = self.waiting, self.copies
        self.waiting, self.copies, self.elements = [], defaultdict(list), 0
        if not waiting:
            return
        with torch.cuda.StreamContext(self.stream[1]):  # the one that made the copies
            for group in copies.values():
                rows = torch.stack([copy for copy, _ in group]).reshape(len(group), -1)
                for (_, result), moments in zip(group, _moments(rows)):
                    result |= _summary([moments])
        self.spare = copies
        self.journal.log.records("data", [{"launch": launch, "tensors": results} for launch, results in waiting])


def _like(tensor: Any) -> Any:
    with torch.inference_mode(False):  # it may be used again outside the program's inference mode
        return torch.empty(tensor.shape, dtype=tensor.dtype, device=tensor.device)


def _pieces(tensor: Any) -> Iterator[Any]:
    if tensor.numel() <= BATCH:
        yield tensor
    else:
        for half in tensor.chunk(
            2, max(range(tensor.dim()), key=lambda dim: (tensor.size(dim) > 1, tensor.stride(dim)))
        ):
            yield from _pieces(half)


def _moments(rows: Any) -> list[Moments]:
    """Two passes are enough for finite values, which is nearly always the case."""
    rows, count = rows.float() if rows.is_floating_point() and rows.itemsize < 8 else rows.double(), rows.size(1)
    found = torch.stack([*rows.aminmax(dim=1), *torch.var_mean(rows, 1, correction=0)], 1).tolist()
    if not math.isfinite(sum(map(sum, found))):
        return _careful_moments(rows)
    return [[count, low, high, mean, variance * count, 0, 0] for low, high, variance, mean in found]


def _careful_moments(rows: Any) -> list[Moments]:
    rows = rows.double()
    finite = rows.isfinite()
    count, nans = finite.sum(1), rows.isnan().sum(1)
    mean = rows.where(finite, 0.0).sum(1) / count
    squares = (rows - mean[:, None]).where(finite, 0.0).square().sum(1)
    low, high = rows.where(finite, math.inf).amin(1), rows.where(finite, -math.inf).amax(1)
    moments: list[Moments] = torch.stack(
        [count, low, high, mean, squares, nans, rows.size(1) - count - nans], 1
    ).tolist()
    return moments


def _summary(parts: list[Moments]) -> dict[str, Any]:
    count, low, high, mean, squares, nans, infs = parts[0]
    for more, part_low, part_high, part_mean, part_squares, part_nans, part_infs in parts[1:]:
        nans, infs = nans + part_nans, infs + part_infs
        if more:
            gap = part_mean - mean if count else 0.0
            squares += part_squares + gap * gap * count * more / (count + more)
            mean = mean + gap * more / (count + more) if count else part_mean
            count, low, high = count + more, min(low, part_low), max(high, part_high)
    summary: dict[str, Any] = {"nans": int(nans), "infs": int(infs)}
    if nans or infs:
        summary["non_finite"] = True
    if count:
        summary["min"], summary["max"] = low, high
        if math.isfinite(mean + squares):
            summary["mean"], summary["std"] = mean, math.sqrt(squares / (count - 1)) if count > 1 else None
    return summary
