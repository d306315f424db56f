"""`tpreport extract`: stages and source as plain files."""

import re
from pathlib import Path

from tpreport.commands.writing import write_unless_edited
from tpreport.errors import Malformed, TpreportError
from tpreport.model import Run, Variant

LONGEST_SUFFIX = 40


def extract(run: Run, output: Path) -> int:
    """Writes KERNEL/VARIANT/kernel.STAGE, and returns the number of files."""
    written = 0
    for kernel in run.kernels:
        for variant in kernel.variants:
            try:
                texts = _texts_by_suffix(variant)
            except Malformed as error:
                raise TpreportError(f"{kernel.name} {variant.id}: {error}.") from error
            for suffix, text in texts.items():
                write_unless_edited(output / kernel.slug / variant.id / f"kernel.{suffix}", text)
            written += len(texts)
    return written


def _texts_by_suffix(variant: Variant) -> dict[str, str]:
    texts = {re.sub(r"\W", "_", name)[:LONGEST_SUFFIX]: stage.text() for name, stage in variant.packed.items()}
    if variant.definitions:
        sources = (definition.as_source for definition in variant.definitions)
        texts["py"] = "\n\n".join(f"# {source.file!r}, line {source.line}\n{source.text}" for source in sources)
    return texts
