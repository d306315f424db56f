"""Decodes one block, handing each record to the reader of its format."""

import codecs
import io
import json

import msgspec

from tpreport.errors import MALFORMED, Malformed
from tpreport.logs.blocks import Block
from tpreport.logs.harvest import Batcher, Harvest
from tpreport.logs.native import Envelope, NativeReader
from tpreport.logs.tritonparse import TritonparseReader, decode_event
from tpreport.model import Problem
from tpreport.model.values import clip

_decode_envelope = msgspec.json.Decoder(Envelope).decode


def scan(block: Block) -> Harvest:
    harvest, batcher = Harvest(), Batcher()
    ours, theirs = NativeReader(harvest, batcher), TritonparseReader(harvest, batcher, block.place)

    def read(record: bytes, line: int) -> None:
        if record[0] == 91:  # "["
            ours.launch(record, line)
        elif not record.startswith(b'{"t') and b'"event_type"' in record:
            theirs.read(decode_event(record), record, line)
        elif (envelope := _decode_envelope(record)).tpreport is not None:
            ours.header(envelope.tpreport, record)
        elif envelope.type is None:
            theirs.read(decode_event(record), record, line)
        else:
            ours.read(envelope.type, record)

    for line, record in enumerate(io.BytesIO(block.data), block.line):
        try:
            read(record, line)
        except (Malformed, *MALFORMED):
            try:
                for repaired in _repair(record):
                    read(repaired, line)
            except (Malformed, *MALFORMED) as error:
                harvest.skip(Problem(block.name, line, _reason(error)))
    ours.finish()
    harvest.batches = batcher.finish()
    return harvest


def _repair(line: bytes) -> list[bytes]:
    """The line as strict JSON: without a BOM, with NaN and Infinity quoted, and split where files were joined."""
    text = line.replace(codecs.BOM_UTF8, b"").decode(errors="replace").strip(" \t\r\n\0")
    decoder = json.JSONDecoder(parse_constant=lambda literal: str(float(literal)))
    records = []
    while text:
        record, end = decoder.raw_decode(text)
        records.append(json.dumps(record, ensure_ascii=False).encode(errors="replace"))
        text = text[end:].lstrip(" \t,")
    return records


def _reason(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return "cut off, or not JSON"
    if isinstance(error, RecursionError):
        return "nested too deeply"
    if isinstance(error, KeyError):
        return clip(f"the field {error} is missing")
    return clip(str(error) or "a field is missing")
