"""A variant's stages as a script that the explorer loads on demand: `fetch` does not work on file://."""

import re
from array import array
from base64 import b64encode

from isal import isal_zlib
from msgspec import json

from tpreport.ir.stages import Stages
from tpreport.model import Source, Variant


def data_path(variant: Variant) -> str:
    return f"data/{variant.id}.js"


def deflated(data: bytes) -> str:
    return b64encode(isal_zlib.compress(data, 2)).decode()


def data_script(path: str, data: object) -> bytes:
    return b"tp.loaded(%b,%b);\n" % (json.encode(path), json.encode(data))


def stage_data(variant: Variant, stages: Stages) -> bytes:
    files = {file: None for chain in stages.chains for file, _ in chain}
    index = {file: at for at, file in enumerate(files)}
    data = {
        "files": list(files),
        "chains": [[(index[file], line) for file, line in chain] for chain in stages.chains],
        "stages": [
            {
                "name": name,
                "title": variant.packed[name].title,
                "language": variant.packed[name].language,
                "text": deflated(listing.text.encode()),
                "locations": deflated(array("I", listing.locations).tobytes()),
            }
            for name, listing in stages.listings.items()
        ],
    }
    return data_script(data_path(variant), data)


def supplied_sources(stages: Stages, known: list[Source], files: dict[str, str]) -> list[Source]:
    """From whole files, only the functions that the IR refers to: the rest of a file is not published."""
    covered = {(one.file, one.line + at) for one in known for at in range(one.text.count("\n") + 1)}
    found: dict[Source, None] = {}
    for file, number in sorted({place for chain in stages.chains for place in chain} - covered):
        lines = files.get(file, "").split("\n")
        if file not in files or number > len(lines):
            continue
        start = next((at for at in range(number - 1, -1, -1) if re.match(r"\s*def ", lines[at])), None)
        if start is not None:
            indent = len(lines[start]) - len(lines[start].lstrip())
            outdented = re.compile(rf"\s{{0,{indent}}}[^\s)#]")
            end = next((at for at in range(start + 1, len(lines)) if outdented.match(lines[at])), len(lines))
            found[Source(file, start + 1, "\n".join(lines[start:end]).rstrip() + "\n")] = None
    return list(found)
