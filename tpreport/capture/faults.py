"""Records the first fault that the GPU reports. It poisons the context, so later ones only repeat it."""

import os
import threading
import traceback
from collections.abc import Iterator

from tpreport.capture.journal import Journal, cuda, is_capturing
from tpreport.capture.stacks import format_error
from tpreport.log_format import FaultRecord, fault_line

_BLOCKING = {"CUDA_LAUNCH_BLOCKING": "1", "HIP_LAUNCH_BLOCKING": "1", "AMD_SERIALIZE_KERNEL": "3"}


def launches_block() -> bool:
    return any(os.environ.get(name) == value for name, value in _BLOCKING.items())


class _Thread(threading.local):
    variant: str | None = None  # of its latest launch, if the GPU was idle and sound before that


class Faults:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.found = False
        self.launches_block = launches_block()
        self._thread = _Thread()

    def before_blocking_launch(self, variant: str) -> None:
        """A launch that raises a fault is its cause only if all earlier work had ended well."""
        self._thread.variant = None
        if not self.found and self._ask_gpu():
            self._thread.variant = variant

    def look(self, error: BaseException | None) -> None:
        """Look for a fault in an exception of the program, and then on the GPU, as the program may have caught it."""
        if self.found or not self.journal.is_open:
            return
        faults = [link for link in _chain(error) if fault_line(str(link))]
        if faults:
            self._record(faults[-1])
        else:
            self._ask_gpu()

    def _ask_gpu(self) -> bool:
        """Whether it is idle and sound. A stream's state reveals a fault without waiting."""
        try:
            if is_capturing():
                return False
            return not cuda() or bool(cuda().current_stream().query())
        except RuntimeError as error:
            if fault_line(str(error)):
                self._record(error.with_traceback(None))
            return False

    def _record(self, error: BaseException) -> None:
        self.found = True
        record = FaultRecord(
            type="fault",
            error=f"{type(error).__name__}: {fault_line(str(error))}",
            time=self.journal.now(),
            test=self.journal.test,
        )
        if error.__traceback__:
            record["traceback"] = format_error(error)
            if self._thread.variant and _came_from_launcher(error):
                record["variant"] = self._thread.variant
            elif self._thread.variant and "CUDA" in record["error"]:  # a blocking HIP launch need not raise its fault
                record["elsewhere"] = True
        self.journal.record(record)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """The exception and those that led to it, apart from any that a pool brought from another process."""
    seen = set()
    while error is not None and id(error) not in seen:
        if type(error.__cause__).__name__.endswith("RemoteTraceback"):
            return
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _came_from_launcher(error: BaseException) -> bool:
    codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    return any(code.co_qualname.endswith(("Launcher.__call__", ".inductor_launch")) for code in codes)
