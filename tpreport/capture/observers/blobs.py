"""Saves tensors under the BLAKE2b hash of their `torch.save` form, as tritonparse does."""

import fcntl
import gzip
import hashlib
import io
import os
from collections import Counter
from pathlib import Path
from typing import Any

import torch

from tpreport.capture.journal import Journal
from tpreport.capture.observers.protocol import ObservedLaunch, Observer
from tpreport.capture.observers.unseen import unseen
from tpreport.log_format import TensorData

COMPRESS_FROM = 1 << 20


class Blobs(Observer):
    """Leaves the hashes with the launch, for the statistics to record."""

    subject = "saved tensors"

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.settings = journal.settings
        self.folder = Path(self.settings.output, "saved_tensors")
        self.seen: Counter[int] = Counter()
        self.stopped = False

    def before(self, launch: ObservedLaunch) -> None:
        tensors = launch.tensors()
        if self._is_due(launch.variant, tensors):
            launch.blobs = {path: unseen(self._save, tensor) for path, tensor in tensors.items()}

    def _is_due(self, variant: str, tensors: dict[str, Any]) -> bool:
        """A signature is a variant with its tensors' shapes and strides. Not scalars: a step count never repeats."""
        if self.stopped:
            return False
        signature = hash((variant, *[(tensor.shape, tensor.stride()) for tensor in tensors.values()]))
        self.seen[signature] += 1
        turn = self.seen[signature] - self.settings.blob_skip
        return turn > 0 and (turn <= self.settings.blob_launches or self.settings.blob_launches == 0)

    def _save(self, tensor: Any) -> TensorData:
        """Empty if it is not saved."""
        limit = self.settings.blob_limit
        if self.stopped:
            return {}
        if _span(tensor) * tensor.element_size() > limit:
            self.journal.note(f"Tensors over the limit of {limit:,} bytes are not saved.")
            return {}
        is_whole = self.settings.blob_storages and tensor.untyped_storage().nbytes() <= limit
        digest = self._store(_with_storage(tensor) if is_whole else _alone(tensor))
        if digest is None:
            return {}
        return {"blob": digest, "blob_extent": "storage" if is_whole else "view"}

    def _store(self, copy: Any) -> str | None:
        buffer = io.BytesIO()
        torch.save(copy, buffer)
        data = buffer.getvalue()
        digest = hashlib.blake2b(data).hexdigest()
        compress = len(data) >= COMPRESS_FROM
        suffix = ".bin.gz" if compress else ".bin"
        path = self.folder / digest[:2] / f"{digest}{suffix}"
        try:
            if path.exists():
                return digest
            if self._write(path, gzip.compress(data, 1, mtime=0) if compress else data):
                return digest
            reason = f"the quota of {self.settings.blob_quota:,} bytes is used up"
        except OSError as error:
            reason = str(error.strerror)
        self.stopped = True
        self.journal.note(f"No more tensors are saved: {reason}.")
        return None

    def _write(self, path: Path, data: bytes) -> bool:
        """Write atomically, if the quota allows. All processes share it through one locked counter."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with open(os.open(self.folder / "bytes_used", os.O_RDWR | os.O_CREAT, 0o666), "r+") as counter:
            fcntl.flock(counter, fcntl.LOCK_EX)
            used = int(counter.read() or 0) + len(data)
            if used > self.settings.blob_quota:
                return False
            counter.seek(0)
            counter.write(str(used))
        path.parent.mkdir(exist_ok=True)
        partial = path.with_suffix(f".{self.journal.log.id}.partial")
        try:
            partial.write_bytes(data)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        return True


def _with_storage(tensor: Any) -> Any:
    """The view on a CPU copy of its storage, for a kernel that reads beyond the view."""
    count = tensor.untyped_storage().nbytes() // tensor.element_size()
    return _view_like(tensor, _copy_elements(tensor, 0, count), tensor.storage_offset())


def _alone(tensor: Any) -> Any:
    """A CPU copy with the same strides, and zeros in the gaps: the rest of its storage may be anyone's data."""
    span = _copy_elements(tensor, tensor.storage_offset(), _span(tensor))
    if not tensor.is_contiguous():
        size = tensor.element_size()
        steps = [(length, stride * size) for length, stride in zip(tensor.shape, tensor.stride()) if stride]
        shape, strides = zip(*steps, (size, 1))
        own = torch.zeros_like(span)
        own.as_strided(shape, strides).copy_(span.as_strided(shape, strides))
        span = own
    return _view_like(tensor, span, 0)


def _copy_elements(tensor: Any, first: int, count: int) -> Any:
    """From its storage, as bytes on the CPU."""
    size = tensor.element_size()
    raw = torch.empty(0, dtype=torch.uint8, device=tensor.device).set_(tensor.untyped_storage())
    return raw[first * size : (first + count) * size].to("cpu", copy=True)


def _view_like(tensor: Any, raw: Any, offset: int) -> Any:
    view = torch.empty(0, dtype=tensor.dtype, device="cpu")
    return view.set_(raw.untyped_storage(), offset, tensor.shape, tensor.stride())


def _span(tensor: Any) -> int:
    """Elements from the first to the last, gaps included."""
    if not tensor.numel():
        return 0
    return 1 + sum(int((size - 1) * stride) for size, stride in zip(tensor.shape, tensor.stride()))
