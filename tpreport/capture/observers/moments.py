"""Reduces tensors to their statistics, within a bound on the extra memory."""

import math
from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

import torch

from tpreport.log_format import TensorData

BATCH = 1 << 22  # elements reduced at once


class Moments(NamedTuple):
    """All but the last two describe the finite values."""

    finite: float
    low: float
    high: float
    mean: float
    squares: float  # summed squared deviations from the mean
    nans: float
    infs: float


def of_rows(rows: Any) -> list[Moments]:
    """Two passes are enough for finite values, which is nearly always the case."""
    fits_float32 = rows.is_floating_point() and rows.itemsize < 8
    rows = rows.float() if fits_float32 else rows.double()
    found = torch.stack([*rows.aminmax(dim=1), *torch.var_mean(rows, 1, correction=0)], 1).tolist()
    if not math.isfinite(sum(map(sum, found))):
        return _of_rows_with_non_finite(rows.double())
    count = rows.size(1)
    return [Moments(count, low, high, mean, variance * count, 0, 0) for low, high, variance, mean in found]


def of_large(tensor: Any) -> Moments:
    return reduce(_combine, (of_rows(piece.reshape(1, -1))[0] for piece in _pieces(tensor)))


def summary(moments: Moments) -> TensorData:
    data = TensorData(nans=int(moments.nans), infs=int(moments.infs))
    if moments.nans or moments.infs:
        data["non_finite"] = True
    if moments.finite:
        data["min"], data["max"] = moments.low, moments.high
        if math.isfinite(moments.mean + moments.squares):
            data["mean"] = moments.mean
            data["std"] = math.sqrt(moments.squares / (moments.finite - 1)) if moments.finite > 1 else None
    return data


def _of_rows_with_non_finite(rows: Any) -> list[Moments]:
    finite = rows.isfinite()
    count = finite.sum(1)
    nans = rows.isnan().sum(1)
    infs = rows.size(1) - count - nans
    mean = rows.where(finite, 0.0).sum(1) / count
    squares = (rows - mean[:, None]).where(finite, 0.0).square().sum(1)
    low = rows.where(finite, math.inf).amin(1)
    high = rows.where(finite, -math.inf).amax(1)
    return [Moments(*row) for row in torch.stack([count, low, high, mean, squares, nans, infs], 1).tolist()]


def _pieces(tensor: Any) -> Iterator[Any]:
    if tensor.numel() <= BATCH:
        yield tensor
        return
    outermost = max(range(tensor.dim()), key=lambda dim: (tensor.size(dim) > 1, tensor.stride(dim)))
    for half in tensor.chunk(2, outermost):
        yield from _pieces(half)


def _combine(first: Moments, second: Moments) -> Moments:
    """Chan's formula for the variance of two parts."""
    nans, infs = first.nans + second.nans, first.infs + second.infs
    if not second.finite:
        return first._replace(nans=nans, infs=infs)
    if not first.finite:
        return second._replace(nans=nans, infs=infs)
    finite = first.finite + second.finite
    gap = second.mean - first.mean
    return Moments(
        finite=finite,
        low=min(first.low, second.low),
        high=max(first.high, second.high),
        mean=first.mean + gap * second.finite / finite,
        squares=first.squares + second.squares + gap * gap * first.finite * second.finite / finite,
        nans=nans,
        infs=infs,
    )
