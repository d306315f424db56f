"""`tpreport export`: a run as the files that tritonparse's tools read."""

from contextlib import ExitStack
from pathlib import Path
from typing import IO

from msgspec import json

from tpreport.errors import Malformed, TpreportError
from tpreport.logs.blobs import copy_blob
from tpreport.logs.tritonparse.reader import EXPORTER
from tpreport.logs.tritonparse.writer import TritonparseWriter, blob_path
from tpreport.model import Run


def export(run: Run, output: Path) -> int:
    """One file per rank, and the blobs. Returns the number of records. Failed compilations have no form there."""
    if output.exists() and any(output.iterdir()):
        raise TpreportError(f"{output} is not empty, and logs are never overwritten. Choose another -o.")
    output.mkdir(parents=True, exist_ok=True)
    writer = TritonparseWriter(run, output.absolute())
    files: dict[int | None, IO[bytes]] = {}
    count = 0
    with ExitStack() as open_files:
        for kernel in run.kernels:
            try:
                for rank, record in writer.records(kernel):
                    if rank not in files:
                        files[rank] = open_files.enter_context(open(output / _file_name(rank), "wb"))
                    files[rank].write(json.encode(record) + b"\n")
                    count += 1
            except Malformed as error:
                raise TpreportError(f"{kernel.name} cannot be exported: {error}.") from error
    for digest, blob in run.blobs.items():
        copy_blob(blob, blob_path(output, digest, blob.suffix))
    return count


def _file_name(rank: int | None) -> str:
    rank_part = "" if rank is None else f"rank_{rank}_"
    return f"dedicated_log_triton_trace_{EXPORTER}_{rank_part}.ndjson"
