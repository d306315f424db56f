"""A variant's Python sources, under the file names that its IR uses."""

from tpreport.file_names import base_name
from tpreport.ir.locations import Chain
from tpreport.model import Source, Variant


def sources(variant: Variant, chains: list[Chain]) -> list[Source]:
    renamed = _renamed_files(variant, [chain for chain in chains if chain])
    found: dict[Source, None] = {}
    for definition in variant.definitions:
        source = definition.as_source
        found[Source(renamed.get(source.file, source.file), source.line, source.text)] = None
    return list(found)


def _renamed_files(variant: Variant, chains: list[Chain]) -> dict[str, str]:
    """IR from a warm cache names whichever copy of a file was compiled first."""
    if not chains:
        return {}
    files = {place.file for chain in chains for place in chain}
    renamed = {}
    for index, definition in enumerate(variant.definitions):
        if definition.file in files or definition.file in renamed:
            continue
        namesakes = [file for file in files if base_name(file) == base_name(definition.file)]
        if index == 0:  # the kernel, which is the outermost caller of everything
            renamed[definition.file] = chains[0][-1].file
        elif len(namesakes) == 1:
            renamed[definition.file] = namesakes[0]
    return renamed
