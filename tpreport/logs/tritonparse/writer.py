"""Writes a run as the NDJSON that tritonparse's tools read."""

import math
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Raw, json

from tpreport.logs.tritonparse.reader import EXPORTER
from tpreport.memo import Memo
from tpreport.model import Group, Kernel, Launch, Opaque, Process, Run, Scalar, Tensor, TensorData, Value, Variant
from tpreport.model.values import show
from tpreport.model.variants import by_path

_STORAGE_STEP = 1 << 40  # addresses are not kept, so each storage of a launch gets a made-up one this far from the next
_LATEST_TIME = 1e11  # in the year 5138; `datetime` refuses what a damaged log may claim


def blob_path(output: Path, digest: str, suffix: str) -> Path:
    return output / "saved_tensors" / digest[:2] / f"{digest}{suffix}"


def _timestamp(seconds: float | None) -> str | None:
    if seconds is None or not 0 <= seconds < _LATEST_TIME:
        return None
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


class RankedRecord(NamedTuple):
    rank: int | None
    record: dict[str, Any]


class TritonparseWriter:
    def __init__(self, run: Run, output: Path) -> None:
        self.run = run
        self.output = output
        self.pids = {process.id: process.pid for process in run.processes}
        self.stacks: Memo[str | None, Raw] = Memo(self._stack)

    def records(self, kernel: Kernel) -> Iterator[RankedRecord]:
        """Their parser reads each file alone, so a variant goes into the file of every rank that launched it."""
        variants = {
            variant.hash: variant for variant in kernel.variants if variant.packed and "name" in variant.metadata
        }
        written: set[tuple[str, int | None]] = set()
        for launch in kernel.launches:
            variant = variants.get(launch.call.variant or "")
            if variant and (variant.hash, launch.rank) not in written:
                written.add((variant.hash, launch.rank))
                yield RankedRecord(launch.rank, self._compilation(variant, self.pids.get(launch.process), launch.time))
            yield RankedRecord(launch.rank, self._launch(kernel, variant, launch))
        for digest in sorted(variants.keys() - {digest for digest, _ in written}):
            rank = min(variants[digest].ranks, default=None)
            process = next((one for one in self.run.processes if one.rank == rank and one.pid), Process(""))
            yield RankedRecord(rank, self._compilation(variants[digest], process.pid, process.start))

    def _stack(self, key: str | None) -> Raw:
        frames = self.run.stacks.get(key or "", ())
        return Raw(json.encode([{"line": f.line, "name": f.name, "filename": f.file, "loc": f.code} for f in frames]))

    def _compilation(self, variant: Variant, pid: int | None, time: float | None) -> dict[str, Any]:
        symbol = variant.metadata["name"]
        paths = {str(path): one for path, one in by_path(variant.parameters)}
        lowering = [(stage, round(ms * 1000)) for stage, ms in variant.times.items() if stage != "frontend"]
        metadata = variant.metadata | {
            "hash": variant.hash,
            "cache_hit": not variant.compilations,
            "env": variant.environment,
            "src_attrs": {path: leaf.attributes for path, leaf in paths.items() if leaf.attributes},
            "src_constants": {path: _bare(leaf.value) for path, leaf in paths.items() if leaf.value is not None},
            "times": {"ir_initialization": round(variant.times.get("frontend", 0) * 1000), "lowering_stages": lowering},
        }
        texts = {f"{symbol}.{stage}": variant.stage(stage) for stage in variant.packed if stage != "source"}
        payload: dict[str, Any] = {
            "metadata": metadata,
            "file_path": {name: name for name in texts},
            "file_content": texts,
        }
        if variant.definitions:
            source = variant.definitions[0].as_source
            end = source.line + source.text.rstrip().count("\n")
            payload["python_source"] = {
                "file_path": source.file,
                "start_line": source.line,
                "end_line": end,
                "code": source.text,
            }
        return {
            "event_type": "compilation",
            "exported_by": EXPORTER,
            "pid": pid,
            "stack": self.stacks[variant.stack],
            "timestamp": _timestamp(time),
            "payload": payload,
        }

    def _launch(self, kernel: Kernel, variant: Variant | None, launch: Launch) -> dict[str, Any]:
        call = launch.call
        return {
            "event_type": "launch",
            "exported_by": EXPORTER,
            "pid": self.pids.get(launch.process),
            "name": variant.metadata["name"] if variant else kernel.name,
            "stream": call.stream,
            "grid": call.grid,
            "compilation_metadata": (variant.metadata if variant else {}) | {"hash": call.variant},
            "extracted_args": {
                name: self._argument(name, value, launch.data or {}) for name, value in call.arguments.items()
            },
            "stack": self.stacks[call.stack],
            "timestamp": _timestamp(launch.time),
        }

    def _argument(self, path: str, value: Value, data: dict[str, TensorData]) -> Any:
        if isinstance(value, Tensor):
            return self._tensor(value, data.get(path, TensorData()))
        if isinstance(value, Group) and value.fields:
            named = zip(value.fields, value.named(path))
            fields = {
                field: self._argument(at, item, data) if _holds_more(item) else _bare(item)
                for field, (at, item) in named
            }
            return fields | {"type": value.type}
        if isinstance(value, Scalar):
            return {"type": "NoneType" if value.type == "none" else value.type, "value": _bare(value)}
        kind = value.type if isinstance(value, Group | Opaque) else "object"
        return {"type": kind, "repr": show(value).replace("tl.", "triton.language.")}

    def _tensor(self, tensor: Tensor, data: TensorData) -> dict[str, Any]:
        start = tensor.offset * tensor.item_bytes
        address = (tensor.storage + 1) * _STORAGE_STEP + start + (tensor.misalignment - start) % 16
        entry = {
            "type": "tensor",
            "shape": tensor.shape,
            "dtype": f"torch.{tensor.dtype}",
            "device": tensor.device,
            "stride": tensor.strides,
            "numel": math.prod(tensor.shape),
            "element_size": tensor.item_bytes,
            "is_contiguous": _is_contiguous(tensor),
            "storage_offset": tensor.offset,
            "memory_usage": tensor.bytes,
            "data_ptr": hex(address),
        }
        entry |= {name: value for name in ("min", "max", "mean", "std") if (value := getattr(data, name)) is not None}
        if data.blob in self.run.blobs:
            entry |= {
                "tensor_hash": data.blob,
                "blob_path": str(blob_path(self.output, data.blob, self.run.blobs[data.blob].suffix)),
            }
        return entry


def _is_contiguous(tensor: Tensor) -> bool:
    dense_strides = [math.prod(tensor.shape[at + 1 :]) for at in range(len(tensor.shape))]
    return all(size == 1 or stride == dense for size, stride, dense in zip(tensor.shape, tensor.strides, dense_strides))


def _holds_more(value: Value) -> bool:
    return isinstance(value, Tensor) or (isinstance(value, Group) and bool(value.fields))


def _bare(value: Value) -> Any:
    if isinstance(value, Scalar):
        return value.text if value.text in ("nan", "inf", "-inf") else value.value
    if isinstance(value, Group) and not value.fields:
        return [_bare(item) for item in value.items]
    return show(value)
