"""Supplies helper sources that a log lacks, from a folder that the user names."""

from pathlib import Path, PurePosixPath

from tpreport.errors import TpreportError
from tpreport.model import Run

LARGEST_FILE = 2 << 20


def add_sources(run: Run, root: Path) -> None:
    """A file matches by the longest tail of its recorded path. Only Python files inside the root are read."""
    if not root.is_dir():
        raise TpreportError(f"The source root {root} is not a folder.")
    root = root.resolve()
    for file in {file for kernel in run.kernels for variant in kernel.variants for file in variant.files}:
        parts = PurePosixPath(file).parts
        for start in range(len(parts)) if file.endswith(".py") and "\0" not in file and len(file) < 1000 else ():
            path = root.joinpath(*parts[start:]).resolve()
            if path.is_relative_to(root) and path.is_file() and path.stat().st_size <= LARGEST_FILE:
                run.extra_sources[file] = path.read_text(encoding="utf-8", errors="replace")
                break
