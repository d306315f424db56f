"""Cuts a log into blocks of whole records that can be decoded independently."""

import codecs
import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from tpreport.logs.files import Candidate
from tpreport.logs.streams import UNREADABLE
from tpreport.model import Problem

BLOCK = 2 << 20
LARGEST_RECORD = 128 << 20
LONGEST_GAP = 512 << 20  # bytes without one record, after which the rest of a file is given up
LARGEST_LOG = 256 << 30

_HEAD = 1 << 20  # a log shows what it is within these bytes
_CLP_MAGIC = b"\xfd/\xc50"
_CLP_ADVICE = (
    'CLP archives are not read. To convert it, install yscope-clp-core and run: python -c "import json, sys, '
    "yscope_clp_core as clp; [print(json.dumps(event.get_kv_pairs())) for event in "
    "clp.open_archive(sys.argv[1], 'r')]\" LOG.clp > LOG.ndjson"
)
_SIGNS = re.compile(rb'"event_type"\s*:|"tpreport"\s*:\s*\d')
_TRITON_EVENT = re.compile(rb'"event_type"\s*:\s*"(compilation|launch|autotune)')
_DOCUMENT = re.compile(rb"\s*(?:\[\s*\{|\{[ \t\r]*\n)")
_BETWEEN = re.compile(r"\A\s*\[\s*|[\s,\]]*")


class Block(NamedTuple):
    name: str
    place: str
    line: int
    data: bytes


def split(candidate: Candidate) -> Iterator[Block | Problem]:
    """The file's blocks, and what stopped the reading. A file that is not a log gives nothing."""
    pieces = _Pieces(candidate.chunks)
    head = pieces.take(_HEAD).removeprefix(codecs.BOM_UTF8)
    if _is_log(head):
        cut = _document if _DOCUMENT.match(head) else _lines
        yield from cut(candidate, head, pieces)
    elif head.startswith(_CLP_MAGIC) or candidate.name.endswith(".clp"):
        yield Problem(candidate.name, None, _CLP_ADVICE)
    elif candidate.expected and (head.strip() or pieces.error):
        yield Problem(candidate.name, None, pieces.error or "not a tpreport or tritonparse log in UTF-8")


def _is_log(head: bytes) -> bool:
    sign = _SIGNS.search(head)
    if not sign:
        return False
    line = head[head.rfind(b"\n", 0, sign.start()) + 1 : sign.end()].lstrip()
    if not (line.startswith(b"{") or _DOCUMENT.match(head)):
        return False
    return b"tpreport" in sign[0] or _TRITON_EVENT.search(head) is not None


class _Pieces:
    """A stream that remembers a read error rather than raise it, so that what came before is kept."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self.pieces = pieces
        self.error = ""
        self.total = 0

    def take(self, size: int) -> bytes:
        taken = []
        length = 0
        try:
            while length < size and not self.error and (piece := next(self.pieces, None)) is not None:
                taken.append(piece)
                length += len(piece)
        except UNREADABLE as error:
            self.error = getattr(error, "strerror", None) or str(error)
        self.total += length
        if self.total > LARGEST_LOG:
            self.error = f"the log is over the limit of {LARGEST_LOG >> 30} GiB"
        return b"".join(taken)


def _lines(candidate: Candidate, head: bytes, pieces: _Pieces) -> Iterator[Block | Problem]:
    name = candidate.name
    line = 1
    gap = 0  # bytes since the last record
    skipping = False  # the rest of a record that is too large
    held = bytearray()
    for piece in chain([head], iter(lambda: pieces.take(BLOCK), b"")):
        ends_a_record = b"\n" in piece and (b"}" in piece or b"]" in piece)
        gap = 0 if ends_a_record else gap + len(piece)
        if gap > LONGEST_GAP:
            pieces.error = f"no record in {LONGEST_GAP >> 20} MiB; the rest of the file was not read"
            break
        if len(piece) >= BLOCK and piece.isspace() and b"\n" in piece:
            piece = b"\n"
        if skipping:
            _, newline, piece = piece.partition(b"\n")
            skipping = not newline
        held += piece
        oversized = len(held) > LARGEST_RECORD
        if oversized or (len(held) >= BLOCK and b"\n" in piece):
            end = held.rfind(b"\n") + 1 if oversized else _safe_end(held)
            data = bytes(memoryview(held)[:end])
            del held[:end]
            if data.strip():
                yield Block(name, candidate.place, line, data)
            line += data.count(b"\n")
        if len(held) > LARGEST_RECORD:
            yield Problem(name, line, f"the record is over the limit of {LARGEST_RECORD >> 20} MiB")
            held.clear()
            line += 1
            skipping = True
    if pieces.error:  # the cut record and the error are one loss, not two
        del held[held.rfind(b"\n") + 1 :]
    if held.strip():
        yield Block(name, candidate.place, line, bytes(held))
    if pieces.error:
        yield Problem(name, line + held.count(b"\n"), pieces.error)


def _safe_end(held: bytearray) -> int:
    """After the last whole line, or before the last header if that line is ours: our records refer back to it."""
    end = held.rfind(b"\n") + 1
    last_line = held.rfind(b"\n", 0, max(end - 3, 0)) + 1
    if held.find(b'"event_type"', last_line, end) >= 0:
        return end
    header = held.rfind(b'"tpreport":', 0, end)
    return end if header < 0 else held.rfind(b"\n", 0, header) + 1


def _next_record(text: str, position: int) -> int:
    between = _BETWEEN.match(text, position)
    return between.end() if between else position


def _document(candidate: Candidate, head: bytes, pieces: _Pieces) -> Iterator[Block | Problem]:
    """A JSON array or indented records, as one block with a record on the line where it began."""
    data = head + pieces.take(LARGEST_RECORD)
    text = data.decode(errors="replace")
    decoder = json.JSONDecoder()
    records: list[str] = []
    position = start = 0
    try:
        while (position := _next_record(text, position)) < len(text):
            lines_between = text.count("\n", start, position)
            records.append("\n" * (max(lines_between, 1) if records else lines_between))
            start = position
            record, position = decoder.raw_decode(text, position)
            records.append(json.dumps(record))
    except (ValueError, RecursionError):
        limit = f"a JSON array is over the limit of {LARGEST_RECORD >> 20} MiB"
        pieces.error = limit if len(data) > LARGEST_RECORD else "the JSON is cut off or damaged from here on"
    yield Block(candidate.name, candidate.place, 1, "".join(records).encode())
    if pieces.error:
        yield Problem(candidate.name, text.count("\n", 0, start) + 1, pieces.error)
