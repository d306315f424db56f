"""The forms in which the Python API takes paths and globs, and the defaults that it shares with the command line."""

import os
from collections.abc import Iterable
from pathlib import Path

BLOB_BUDGET_MB = 200
BLOB_BUDGET = BLOB_BUDGET_MB << 20

type StrPath = str | os.PathLike[str]
type Logs = StrPath | Iterable[StrPath]


def as_paths(logs: Logs) -> list[Path]:
    if isinstance(logs, str | os.PathLike):
        return [Path(logs)]
    return [Path(path) for path in logs]


def as_globs(kernels: str | Iterable[str]) -> list[str]:
    return [kernels] if isinstance(kernels, str) else list(kernels)
