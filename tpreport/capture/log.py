"""One process's log file. Each record is one unbuffered write, so a kill loses none."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from tpreport.log_format import FORMAT

encode = json.JSONEncoder(separators=(",", ":"), default=str, check_circular=False).encode


def warn(message: str) -> None:
    """Not through `warnings`, which a program may have set to raise."""
    try:  # noqa: SIM105
        print(f"tpreport: {message}", file=sys.stderr)
    except (OSError, ValueError):
        pass


class Log:
    def __init__(self, folder: str) -> None:
        self.id = os.urandom(6).hex()
        self.path = Path(folder, f"tpreport-{os.getpid()}-{self.id}.ndjson")
        self.written = 0
        self.broken = False
        self._file: int | None = None

    def record(self, kind: str, **fields: Any) -> None:
        self.records(kind, [fields])

    def records(self, kind: str, many: list[dict[str, Any]]) -> None:
        self.write("".join([encode({"type": kind, **fields}) + "\n" for fields in many]))

    def header(self, **fields: Any) -> None:
        self.write(encode({"tpreport": FORMAT, "id": self.id, **fields}) + "\n")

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
        file, self._file, self.broken = self._file, None, True
        if file is not None:
            os.close(file)
