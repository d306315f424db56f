"""The Python sources that a variant's IR refers to, under the file names that it uses."""

import re

from tpreport.file_names import base_name
from tpreport.ir.locations import Chain
from tpreport.model import Source, Variant

_DEF = re.compile(r"(\s*)def ")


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


def supplied_sources(chains: list[Chain], known: list[Source], files: dict[str, str]) -> list[Source]:
    """From whole files, only the functions that the IR refers to: the rest of a file is not published."""
    covered = {(source.file, source.line + at) for source in known for at in range(source.text.count("\n") + 1)}
    places = {place for chain in chains for place in chain if place.file in files and place not in covered}
    found: dict[Source, None] = {}
    for file, line in sorted(places):
        if function := _function_at(file, files[file].split("\n"), line):
            found[function] = None
    return list(found)


def _function_at(file: str, lines: list[str], line: int) -> Source | None:
    """From the nearest `def` at or above the line, up to the next code that is indented no deeper."""
    if line > len(lines):
        return None
    for start in reversed(range(line)):
        if header := _DEF.match(lines[start]):
            outdented = re.compile(rf"\s{{0,{len(header[1])}}}[^\s)#]")
            end = next((at for at in range(start + 1, len(lines)) if outdented.match(lines[at])), len(lines))
            return Source(file, start + 1, "\n".join(lines[start:end]).rstrip() + "\n")
    return None
