"""Statistics and blobs of the tensors that some launches were given."""

from msgspec import Struct

from tpreport.model import Launch, Tensor, TensorData
from tpreport.model.values import clip
from tpreport.site.blobs import SiteBlobs
from tpreport.site.context import KernelPage
from tpreport.site.sections.cells import Cell, number_headings, text_headings
from tpreport.site.sections.links import Link
from tpreport.site.sections.text import LONGEST_LABEL, LONGEST_NAME, figure
from tpreport.wording import size

BLOB_NAME_LENGTH = 10
_EXTENTS = {"view": "view only", "storage": "whole storage", None: "may hold the whole storage"}


class TensorRow(Struct):
    argument: str
    cells: list[Cell]
    download: Link | None = None
    extent: str = ""  # what the download holds
    blob_problem: str = ""  # why a blob that was saved is not in the report


class Sample(Struct):
    number: int
    variant: str
    rows: list[TensorRow]


class Tensors(Struct):
    selection: str  # such as "10 of the 500", if not all launches with data are shown
    headings: list[Cell]
    samples: list[Sample]


def build(page: KernelPage) -> Tensors | None:
    usage = page.kernel.usage
    if not usage.samples:
        return None
    shown = len(usage.samples)
    return Tensors(
        selection=f"{shown} of the {usage.with_data:,}" if usage.with_data > shown else "",
        headings=[
            *text_headings("Argument", "dtype", "Shape", "Strides"),
            *number_headings("Size", "Min", "Max", "Mean", "Std", "NaN", "Inf"),
            Cell("Blob"),
        ],
        samples=[_sample(page, launch) for launch in usage.samples],
    )


def _sample(page: KernelPage, launch: Launch) -> Sample:
    recorded = launch.data or {}
    rows = [
        _row(path, tensor, recorded.get(path, TensorData()), page.site.blobs)
        for path, tensor in launch.call.tensors().items()
    ]
    return Sample(launch.number, page.variant_id(launch.call.variant or ""), rows)


def _row(path: str, tensor: Tensor, data: TensorData, blobs: SiteBlobs) -> TensorRow:
    cells = [
        Cell(clip(tensor.dtype, LONGEST_LABEL)),
        Cell(clip(str(list(tensor.shape))), "whole"),
        Cell(clip(str(list(tensor.strides))), "whole"),
        Cell(size(tensor.bytes), "n"),
        *map(_statistic_cell, (data.min, data.max, data.mean, data.std)),
        *map(_non_finite_cell, (data.nans, data.infs)),
    ]
    row = TensorRow(clip(path, LONGEST_NAME), cells)
    if data.blob and data.blob in blobs.paths:
        row.download = Link(data.blob[:BLOB_NAME_LENGTH], f"../{blobs.paths[data.blob]}")
        row.extent = _EXTENTS[data.blob_extent]
    elif data.blob:
        row.blob_problem = blobs.states[data.blob]
    return row


def _statistic_cell(value: float | None) -> Cell:
    return Cell("none" if value is None else f"{value:.5g}", "n")


def _non_finite_cell(count: int | None) -> Cell:
    if count is None:
        return Cell("unknown", "n")
    return Cell(figure(count), "n bad" if count else "n")
