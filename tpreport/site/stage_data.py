"""A variant's stages as a script that the explorer loads on demand: `fetch` does not work on file://."""

from array import array
from base64 import b64encode

from isal import isal_zlib
from msgspec import Struct, json

from tpreport.ir.stages import Stages, StageText
from tpreport.model import Variant


class _StageData(Struct):
    name: str
    title: str
    language: str
    text: str  # deflated
    locations: str  # deflated 32-bit indices into the chains, one for each line


class _VariantData(Struct):
    files: list[str]
    chains: list[list[tuple[int, int]]]  # an index into the files, and a line
    stages: list[_StageData]


def data_path(variant: Variant) -> str:
    return f"data/{variant.id}.js"


def deflated(data: bytes) -> str:
    return b64encode(isal_zlib.compress(data, 2)).decode()


def data_script(path: str, data: object) -> bytes:
    return b"tp.loaded(%b,%b);\n" % (json.encode(path), json.encode(data))


def stage_data(variant: Variant, stages: Stages) -> bytes:
    files = list(dict.fromkeys(place.file for chain in stages.chains for place in chain))
    numbers = {file: number for number, file in enumerate(files)}
    data = _VariantData(
        files=files,
        chains=[[(numbers[file], line) for file, line in chain] for chain in stages.chains],
        stages=[_one_stage(stage, stages) for stage in stages],
    )
    return data_script(data_path(variant), data)


def _one_stage(stage: StageText, stages: Stages) -> _StageData:
    listing = stages.listing(stage.name)
    return _StageData(
        name=stage.name,
        title=stage.title,
        language=stage.language,
        text=deflated(listing.text.encode()),
        locations=deflated(array("I", listing.locations).tobytes()),
    )
