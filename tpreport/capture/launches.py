"""Records launches. A repeated one costs two dictionary lookups and one short write."""

import sys
import traceback
from time import perf_counter_ns
from types import FrameType
from typing import Any

from tpreport.capture import arguments
from tpreport.capture.compilations import Compilations
from tpreport.capture.journal import Journal, is_capturing
from tpreport.capture.log import encode
from tpreport.capture.stacks import frames

Key = tuple[Any, ...]
# For launches that differ only in grid and scalars: the end of their line in the log, with a gap for each of those;
# the arguments' names; and the ids of the launches so far, by grid and scalars.
Layout = tuple[str, list[str], dict[tuple[Any, ...], int]]
MOST_RECENT = 16384
CONTEXT = 5  # items at the start of a key, before the arguments


class Launches:
    def __init__(self, journal: Journal, compilations: Compilations) -> None:
        self.journal, self.compilations = journal, compilations
        self.flatten = arguments.Arguments().flatten
        self.recent: dict[Key, Layout] = {}  # by addresses
        self.layouts: dict[Key, Layout] = {}
        self.calls: dict[Key, tuple[int, list[str]]] = {}
        self.stacks: dict[tuple[int, ...], tuple[int, list[Any]]] = {}  # holds the code objects whose ids are the key
        self.ignored: set[str] = set()
        self.last_id = 0
        self.data: Any = None
        settings = journal.settings
        if settings.statistics or settings.blobs or settings.timing:
            from tpreport.capture.data import LaunchData

            self.data = LaunchData(journal)
        journal.before_segment += [self.recent.clear, self.layouts.clear, self.calls.clear, self.stacks.clear]

    def record(self, kernel: Any, grid: Any, stream: Any, values: tuple[Any, ...]) -> None:
        digest, journal = kernel.hash, self.journal
        log = journal.log
        if digest in self.ignored or log.broken:
            return
        trial = journal.thread.trial
        captured = is_capturing() if stream else False  # stream 0 cannot capture
        parts = [digest, stream, trial, captured, journal.test]
        scalars = [grid[0], 1, 1] if len(grid) == 1 else [*grid, 1][:3]
        self.flatten(values, parts, scalars, None)
        size = len(parts)
        frame: FrameType | None = sys._getframe(2)
        while frame:
            parts.append(id(frame.f_code))
            parts.append(frame.f_lasti)
            frame = frame.f_back
        key, numbers, calls = tuple(parts), tuple(scalars), None
        with journal.lock:
            layout = self.recent.get(key)
            if layout is None or log.written > journal.segment_end:
                calls = len(self.calls)
                if not (layout := self._layout(kernel, key[:CONTEXT], values, key[size:])):
                    return
                if len(self.recent) > MOST_RECENT:
                    self.recent.clear()
                self.recent[key] = layout
            ending, names, launches = layout
            micros = (perf_counter_ns() - journal.clock) // 1000
            if launch := launches.get(numbers):
                log.write(f"[{launch},{micros}]\n")
            else:
                if not type(scalars[0]) is type(scalars[1]) is type(scalars[2]) is int:
                    numbers = (*map(int, scalars[:3]), *scalars[3:])
                launch = launches[numbers] = self.last_id = self.last_id + 1
                log.write(f"[{launch},{micros},{ending % numbers}")
            if trial:
                journal.thread.variant = digest
            elif self.data and not captured:
                is_new = calls is not None and calls != len(self.calls)
                self.data.observe(digest, (launch, micros), stream, zip(names, values), is_new)

    def _layout(self, kernel: Any, context: Key, values: tuple[Any, ...], stack: Key) -> Layout | None:
        parts: list[Any] = []
        self.flatten(values, parts, [], {})
        key, due = (context, tuple(parts), stack), self.journal.log.written > self.journal.segment_end
        if not due and (layout := self.layouts.get(key)):
            return layout
        forms, numbers = arguments.separate(parts)
        call = self.calls.get((context, forms, stack))
        if due or call is None:
            if not self.compilations.wanted(kernel):
                self.ignored.add(kernel.hash)
                return None
            call = self._call(kernel, context, forms, stack, len(values))
            self.calls[context, forms, stack] = call
        layout = self.layouts[key] = f"{call[0]},[{numbers}]]\n", call[1], {}
        return layout

    def _call(self, kernel: Any, context: Key, forms: Key, stack: Key, count: int) -> tuple[int, list[str]]:
        journal = self.journal
        digest, stream, trial, captured, test = context
        self.compilations.ensure(kernel)
        if captured:
            journal.note("Some launches were captured into CUDA graphs, whose replays cannot be seen.", loud=False)
        journal.turn_page()
        if stack not in self.stacks:
            self.last_id += 1
            self.stacks[stack] = self.last_id, [frame.f_code for frame, _ in traceback.walk_stack(sys._getframe())]
            journal.log.record("stack", id=self.last_id, frames=frames(sys._getframe()))
        self.last_id += 1
        names = _names(kernel.src, count)
        fields = {
            "type": "call", "id": self.last_id, "variant": digest, "name": kernel.name, "names": names,
            "stack": self.stacks[stack][0], "stream": stream, "trial": trial, "captured": captured, "test": test,
        }  # fmt: skip
        journal.log.write(f'{encode(fields)[:-1]},"forms":[{",".join(map(arguments.written, forms))}]}}\n')
        return self.last_id, names


def _names(src: Any, count: int) -> list[str]:
    """Older Inductor versions leave the constants out of a launch."""
    names = list(getattr(getattr(src, "fn", None), "arg_names", ()))
    if len(names) > count:
        names = [name for index, name in enumerate(names) if (index,) not in src.constants]
    return names if len(names) == count else [f"arg{index}" for index in range(count)]
