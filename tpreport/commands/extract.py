"""`tpreport extract`: stages and source as plain files."""

import re
from pathlib import Path

from tpreport.errors import Malformed, TpreportError
from tpreport.model import Run


def extract(run: Run, output: Path) -> int:
    """Writes KERNEL/VARIANT/kernel.STAGE, and returns the number of files."""
    written = 0
    for kernel in run.kernels:
        for variant in kernel.variants:
            try:
                texts = {re.sub(r"\W", "_", stage)[:40]: variant.stage(stage) for stage in variant.packed}
            except Malformed as error:
                raise TpreportError(f"{kernel.name} {variant.id}: {error}.") from error
            if variant.definitions:
                sources = (definition.as_source for definition in variant.definitions)
                texts["py"] = "\n\n".join(f"# {source.file!r}, line {source.line}\n{source.text}" for source in sources)
            folder = output / kernel.slug / variant.id
            folder.mkdir(parents=True, exist_ok=True)
            for suffix, text in texts.items():
                path, data = folder / f"kernel.{suffix}", text.encode()
                if path.exists() and path.read_bytes() != data:
                    raise TpreportError(f"{path} exists and differs; it may hold your edits. Choose another folder.")
                path.write_bytes(data)
            written += len(texts)
    return written
