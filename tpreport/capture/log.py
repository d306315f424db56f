"""One process's log file. Each record is one unbuffered write, so a kill loses none."""

import base64
import json
import os
import sys
from contextlib import suppress
from pathlib import Path

from tpreport.log_format import FORMAT, Header, Record

_LONGEST_SUMMARY = 200


def _as_text(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


encode = json.JSONEncoder(separators=(",", ":"), default=_as_text, check_circular=False).encode


def summarise(error: BaseException) -> str:
    """An error on one short line."""
    first_line = str(error).partition("\n")[0]
    return f"{type(error).__name__}: {first_line[:_LONGEST_SUMMARY]}"


def warn(message: str) -> None:
    """Not through `warnings`, which a program may have set to raise."""
    with suppress(OSError, ValueError):  # stderr may be closed
        print(f"tpreport: {message}", file=sys.stderr)


class Log:
    def __init__(self, folder: str) -> None:
        self.id = os.urandom(6).hex()
        self.path = Path(folder, f"tpreport-{os.getpid()}-{self.id}.ndjson")
        self.written = 0
        self.broken = False
        self._file: int | None = None

    def bare_header(self) -> Header:
        return Header(tpreport=FORMAT, id=self.id)

    def record(self, *records: Header | Record) -> None:
        self.write("".join([encode(record) + "\n" for record in records]))

    def write(self, text: str) -> None:
        if self.broken:
            return
        data = text.encode()
        self.written += len(data)
        try:
            if self._file is None:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self._file = os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
            while (done := os.write(self._file, data)) < len(data):
                data = data[done:]
        except OSError as error:
            self.broken = True
            warn(f"cannot write to {self.path.parent} ({error.strerror}); the program goes on unrecorded.")

    def close(self) -> None:
        self.broken = True
        file, self._file = self._file, None
        if file is not None:
            os.close(file)
