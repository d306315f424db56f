"""Decodes one block, handing each record to the reader of its format."""

import codecs
import io
import json
from array import array

import msgspec
from isal.isal_zlib import crc32

from tpreport.errors import Malformed
from tpreport.logs.blocks import Block
from tpreport.logs.harvest import UNKNOWN_PROCESS, Batcher, Harvest
from tpreport.logs.native import Envelope, NativeReader
from tpreport.logs.tritonparse.reader import TritonparseReader
from tpreport.model import Problem
from tpreport.model.values import clip

_decode_envelope = msgspec.json.Decoder(Envelope).decode
_LAUNCH_START = ord("[")

# Our own refusal, and the three ways in which msgspec refuses bytes: wrong JSON, wrong UTF-8 and deep nesting.
_REFUSALS = (Malformed, msgspec.DecodeError, UnicodeDecodeError, RecursionError)


def scan(block: Block) -> list[Harvest]:
    """One harvest for each of tpreport's segments in the block, and one for tritonparse's records."""
    scanner = _Scanner(block)
    for line, record in enumerate(io.BytesIO(block.data), block.line):
        try:
            scanner.read(record, line)
        except _REFUSALS:
            scanner.read_repaired(record, line)
    return scanner.finish()


class _Scanner:
    def __init__(self, block: Block) -> None:
        self._block = block
        self._theirs = TritonparseReader(Harvest(block.place, "tritonparse"), Batcher(), block.place)
        self._segments: list[NativeReader] = []
        self._start_segment()

    def _start_segment(self) -> None:
        self._ours = NativeReader(Harvest(self._block.place, "tpreport"), Batcher())
        self._segments.append(self._ours)
        self._our_marks = array("I")
        self._ours.harvest.marks[UNKNOWN_PROCESS] = self._our_marks

    def read(self, record: bytes, line: int) -> None:
        if record[0] == _LAUNCH_START:
            self._ours.launch(record)
        elif not record.startswith(b'{"t') and b'"event_type"' in record:  # saves decoding a large record twice
            self._read_theirs(record, line)
            return
        elif (envelope := _decode_envelope(record)).tpreport is not None:
            self._start_segment()
            self._ours.header(envelope.tpreport, record)
            self._ours.harvest.marks = {self._ours.process.id: self._our_marks}
        elif envelope.type is None:
            self._read_theirs(record, line)
            return
        else:
            self._ours.read(envelope.type, record)
        self._our_marks.append(crc32(record.strip()))

    def _read_theirs(self, record: bytes, line: int) -> None:
        process = self._theirs.read(record, line)
        marks = self._theirs.harvest.marks
        if process not in marks:
            marks[process] = array("I")
        marks[process].append(crc32(record.strip()))

    def read_repaired(self, record: bytes, line: int) -> None:
        try:
            for repaired in _repair(record):
                self.read(repaired, line)
        except _REFUSALS as error:
            reason = "nested too deeply" if isinstance(error, RecursionError) else clip(str(error))
            self._theirs.harvest.skip(Problem(self._block.name, line, reason))

    def finish(self) -> list[Harvest]:
        for segment in self._segments:
            segment.finish()
        readers: list[NativeReader | TritonparseReader] = [*self._segments, self._theirs]
        for reader in readers:
            reader.harvest.batches = reader.batcher.finish()
        harvests = [reader.harvest for reader in readers]
        return [harvest for harvest in harvests if harvest.skipped or any(harvest.marks.values())]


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
