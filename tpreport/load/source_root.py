"""Supplies helper sources that a log lacks, from a folder that the user names."""

import os
from pathlib import Path, PurePosixPath

from tpreport.errors import TpreportError
from tpreport.model import Run

LARGEST_FILE = 2 << 20
LONGEST_PATH = 1000


def add_sources(run: Run, root: Path) -> None:
    """A file matches by the longest tail of its recorded path. Only Python files inside the root are read."""
    if not root.is_dir():
        raise TpreportError(f"The source root {root} is not a folder.")
    root = root.resolve()
    named = {file for kernel in run.kernels for variant in kernel.variants for file in variant.files}
    for file in sorted(named):
        if path := _find(file, root):
            run.extra_sources[file] = path.read_text(encoding="utf-8", errors="replace")


def _find(file: str, root: Path) -> Path | None:
    if not file.endswith(".py") or "\0" in file or len(file) >= LONGEST_PATH:
        return None
    parts = PurePosixPath(file).parts
    for start in range(len(parts)):
        path = root.joinpath(*parts[start:]).resolve()
        if path.is_relative_to(root) and os.path.isfile(path) and path.stat().st_size <= LARGEST_FILE:
            return path
    return None
