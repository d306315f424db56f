"""Records launches. A repeated one costs two dictionary lookups and one short write."""

import sys
from time import perf_counter_ns
from types import FrameType
from typing import Any, NamedTuple

from tpreport.capture import arguments
from tpreport.capture.compilations import Compilations
from tpreport.capture.journal import Journal, cuda
from tpreport.capture.log import encode
from tpreport.capture.stacks import frames


class Call(NamedTuple):
    id: int
    names: list[str]
    launches: dict[tuple[Any, ...], int]  # ids by numbers
    held: list[Any]  # the stack's code objects, whose ids are in the call's key


class Launches:
    def __init__(self, journal: Journal, compilations: Compilations) -> None:
        self.journal, self.compilations = journal, compilations
        self.flatten = arguments.Arguments().flatten
        self.calls: dict[tuple[Any, ...], Call] = {}
        self.stacks: dict[tuple[int, ...], int] = {}
        self.ignored: set[str] = set()
        self.last_id = 0
        self.data: Any = None
        settings = journal.settings
        if settings.statistics or settings.blobs or settings.timing:
            from tpreport.capture.data import LaunchData

            self.data = LaunchData(journal)
        journal.before_segment += [self.calls.clear, self.stacks.clear]

    def record(self, kernel: Any, grid: Any, stream: Any, values: tuple[Any, ...]) -> None:
        digest, journal = kernel.hash, self.journal
        log = journal.log
        if digest in self.ignored or log.broken:
            return
        trial = journal.thread.trial
        captured = bool(stream and cuda() and cuda().is_current_stream_capturing())  # stream 0 cannot capture
        forms = [digest, stream, trial, captured, Journal.test]
        numbers = [*grid, 1, 1][:3]
        self.flatten(values, forms, numbers, {})
        size = len(forms)
        frame: FrameType | None = sys._getframe(2)
        while frame:
            forms += id(frame.f_code), frame.f_lasti
            frame = frame.f_back
        key, numbered = tuple(forms), tuple(numbers)
        with journal.lock:
            call = self.calls.get(key)
            if is_new := call is None or log.written > journal.segment_end:
                call = self._define(kernel, key, size, len(values))
            if call is None:
                return
            micros = (perf_counter_ns() - journal.clock) // 1000
            if launch := call.launches.get(numbered):
                log.write(f"[{launch},{micros}]\n")
            else:
                launch = self.last_id = self.last_id + 1
                if not type(numbers[0]) is type(numbers[1]) is type(numbers[2]) is int:  # NumPy or SymPy integers
                    numbers[:3] = map(int, numbers[:3])
                call.launches[numbered] = launch
                log.write(f"[{launch},{micros},{call.id},{numbers}]\n".replace("'", '"'))
            if trial:
                journal.thread.variant = digest
            elif self.data and not captured:
                self.data.observe(digest, (launch, micros), stream, zip(call.names, values), is_new)

    def _define(self, kernel: Any, key: tuple[Any, ...], size: int, count: int) -> Call | None:
        journal = self.journal
        digest, stream, trial, captured, test = key[:5]
        if not self.compilations.wanted(kernel):
            self.ignored.add(digest)
            return None
        self.compilations.ensure(kernel)
        if captured:
            journal.note(
                "Some launches were captured into CUDA graphs. Replays of a graph cannot be seen or counted.",
                loud=False,
            )
        journal.turn_page()
        frame: FrameType | None = sys._getframe(3)
        if key[size:] not in self.stacks:
            self.stacks[key[size:]] = self.last_id = self.last_id + 1
            journal.log.record("stack", id=self.last_id, frames=frames(frame))
        held = []
        while frame:
            held.append(frame.f_code)
            frame = frame.f_back
        self.last_id += 1
        call = self.calls[key] = Call(self.last_id, _names(kernel.src, count), {}, held)
        fields = {"type": "call", "id": call.id, "variant": digest, "name": kernel.name, "names": call.names,
                  "stack": self.stacks[key[size:]], "stream": stream, "trial": trial, "captured": captured, "test": test}  # fmt: skip
        journal.log.write(f'{encode(fields)[:-1]},"forms":[{",".join(map(arguments.written, key[5:size]))}]}}\n')
        return call


def _names(src: Any, count: int) -> list[str]:
    """Older Inductor versions leave the constants out of a launch."""
    names = list(getattr(getattr(src, "fn", None), "arg_names", ()))
    if len(names) > count:
        names = [name for index, name in enumerate(names) if (index,) not in src.constants]
    return names if len(names) == count else [f"arg{index}" for index in range(count)]
