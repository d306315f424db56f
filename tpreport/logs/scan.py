"""Decodes one block, handing each record to the reader of its format."""

import codecs
import io
import json

import msgspec

from tpreport.errors import Malformed
from tpreport.logs.blocks import Block
from tpreport.logs.harvest import Batcher, Harvest
from tpreport.logs.native import Envelope, NativeReader
from tpreport.logs.tritonparse.reader import TritonparseReader
from tpreport.model import Problem
from tpreport.model.values import clip

_decode_envelope = msgspec.json.Decoder(Envelope).decode
_LAUNCH_START = ord("[")

# Our own refusal, and the three ways in which msgspec refuses bytes: wrong JSON, wrong UTF-8 and deep nesting.
_REFUSALS = (Malformed, msgspec.DecodeError, UnicodeDecodeError, RecursionError)


def scan(block: Block) -> Harvest:
    harvest = Harvest(block.place)
    batcher = Batcher()
    ours = NativeReader(harvest, batcher)
    theirs = TritonparseReader(harvest, batcher, block.place)

    def read(record: bytes, line: int) -> None:
        if record[0] == _LAUNCH_START:
            ours.launch(record, line)
        elif not record.startswith(b'{"t') and b'"event_type"' in record:  # saves decoding a large record twice
            theirs.read(record, line)
        elif (envelope := _decode_envelope(record)).tpreport is not None:
            ours.header(envelope.tpreport, record)
        elif envelope.type is None:
            theirs.read(record, line)
        else:
            ours.read(envelope.type, record)

    for line, record in enumerate(io.BytesIO(block.data), block.line):
        try:
            read(record, line)
        except _REFUSALS:
            try:
                for repaired in _repair(record):
                    read(repaired, line)
            except _REFUSALS as error:
                reason = "nested too deeply" if isinstance(error, RecursionError) else clip(str(error))
                harvest.skip(Problem(block.name, line, reason))
    ours.finish()
    harvest.batches = batcher.finish()
    return harvest


def _repair(line: bytes) -> list[bytes]:
    """The line as strict JSON: without a BOM, with NaN and Infinity quoted, and split where files were joined."""
    text = line.replace(codecs.BOM_UTF8, b"").decode(errors="replace").strip(" \t\r\n\0")
    decoder = json.JSONDecoder(parse_constant=lambda literal: str(float(literal)))
    records = []
    while text:
        try:
            record, end = decoder.raw_decode(text)
        except ValueError as error:
            raise Malformed("cut off, or not JSON") from error
        records.append(json.dumps(record, ensure_ascii=False).encode(errors="replace"))
        text = text[end:].lstrip(" \t,")
    return records
