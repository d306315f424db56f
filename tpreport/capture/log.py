"""One process's log file. Each record is one unbuffered write, so a kill loses none."""

import base64
import fcntl
import json
import os
import sys
from contextlib import suppress
from pathlib import Path

from tpreport.log_format import FORMAT, Header, Record

_LONGEST_SUMMARY = 200
_HIGH_DESCRIPTOR = 200  # clear of the standard streams, and of the numbers that a program is given first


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
    """A program may close our descriptor, and its number may then come to mean a file of the program's.

    So the descriptor is marked by an odd position, which `pwrite` leaves alone as it appends. Asking for the position
    costs far less than `fstat`.
    """

    def __init__(self, folder: str, log_id: str | None = None, suffix: str = "ndjson") -> None:
        self.id = log_id or os.urandom(6).hex()
        self.path = Path(folder, f"tpreport-{os.getpid()}-{self.id}.{suffix}")
        self.written = 0
        self.broken = False
        self._file = -1
        self._mark = (1 << 30) + int.from_bytes(os.urandom(3))

    def companion(self, suffix: str) -> "Log":
        """Another file of the same process."""
        return Log(str(self.path.parent), self.id, suffix)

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
            if not self._holds_file():
                self._open()
            while (done := os.pwrite(self._file, data, self.written - len(data))) < len(data):
                data = data[done:]
        except OSError as error:
            self.broken = True
            warn(f"cannot write to {self.path.parent} ({error.strerror}); the program goes on unrecorded.")

    def close(self) -> None:
        self.broken = True
        if self._holds_file():
            os.close(self._file)
        self._file = -1

    def _holds_file(self) -> bool:
        try:
            return os.lseek(self._file, 0, os.SEEK_CUR) == self._mark
        except OSError:  # closed, or by now a pipe or a socket
            return False

    def _open(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._file = low = os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
        os.lseek(low, self._mark, os.SEEK_SET)
        with suppress(OSError):  # the process may not be allowed that many
            self._file = fcntl.fcntl(low, fcntl.F_DUPFD_CLOEXEC, _HIGH_DESCRIPTOR)
            os.close(low)
