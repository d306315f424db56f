"""Records launches. A repeated one costs two dictionary lookups and one short write."""

import sys
import traceback
from dataclasses import dataclass, field
from time import perf_counter_ns
from types import CodeType, FrameType
from typing import Any, NamedTuple

from tpreport.capture import arguments
from tpreport.capture.compilations import Compilations
from tpreport.capture.journal import Journal, is_capturing
from tpreport.capture.observers import Observers
from tpreport.capture.observers.protocol import ObservedLaunch
from tpreport.capture.stacks import frames
from tpreport.log_format import GRID_NUMBERS, CallRecord, LaunchKey, StackRecord

MOST_RECENT = 16384

type Key = tuple[Any, ...]


class Context(NamedTuple):
    """What a launch's key starts with. The arguments and the stack follow."""

    variant: str
    stream: int
    trial: bool
    captured: bool
    test: str | None


class KnownStack(NamedTuple):
    id: int
    code: list[CodeType]  # held, because their ids are the stack's key


class KnownCall(NamedTuple):
    id: int
    names: tuple[str, ...]


@dataclass(slots=True)
class Layout:
    """What launches that differ only in grid and scalars have in common."""

    ending: str  # of their line in the log, with a gap for each of those numbers
    names: tuple[str, ...]
    launch_ids: dict[Key, int] = field(default_factory=dict)  # by those numbers


class Launches:
    def __init__(self, journal: Journal, compilations: Compilations, observers: Observers) -> None:
        self.journal = journal
        self.compilations = compilations
        self.observers = observers if observers.chosen else None
        self.flatten = arguments.Arguments().flatten
        self.recent: dict[Key, Layout] = {}  # by the tensors' addresses, which are quicker to get than all else
        self.layouts: dict[Key, Layout] = {}
        self.calls: dict[Key, KnownCall] = {}
        self.stacks: dict[Key, KnownStack] = {}
        self.ignored: set[str] = set()
        self.last_id = 0
        journal.before_segment += [self.recent.clear, self.layouts.clear, self.calls.clear, self.stacks.clear]

    def record(self, kernel: Any, grid: Any, stream: Any, values: tuple[Any, ...]) -> None:
        """One long function, because each call into another would add to every launch."""
        variant, journal = kernel.hash, self.journal
        log = journal.log
        if variant in self.ignored or log.broken:
            return
        trial = journal.thread.trial
        captured = is_capturing() if stream else False  # stream 0 cannot capture

        parts = [variant, stream, trial, captured, journal.test]  # a Context
        scalars = [grid[0], 1, 1] if len(grid) == 1 else [*grid, 1][:GRID_NUMBERS]
        self.flatten(values, parts, scalars, None)
        stack_start = len(parts)
        frame: FrameType | None = sys._getframe(2)  # the hook's caller
        while frame:
            parts.append(id(frame.f_code))
            parts.append(frame.f_lasti)
            frame = frame.f_back
        key, numbers = tuple(parts), tuple(scalars)

        with journal.lock:
            is_new = False
            layout = self.recent.get(key)
            if layout is None or log.written > journal.segment_end:
                calls_before = len(self.calls)
                layout = self._layout(kernel, key[: len(Context._fields)], values, key[stack_start:])
                if layout is None:
                    return
                is_new = len(self.calls) != calls_before
                if len(self.recent) > MOST_RECENT:
                    self.recent.clear()
                self.recent[key] = layout

            # These two lines of the log are the short and the long form of log_format.Launch.
            micros = (perf_counter_ns() - journal.clock) // 1000
            if launch_id := layout.launch_ids.get(numbers):
                log.write(f"[{launch_id},{micros}]\n")
            else:
                if not type(scalars[0]) is type(scalars[1]) is type(scalars[2]) is int:
                    numbers = (*map(int, scalars[:GRID_NUMBERS]), *scalars[GRID_NUMBERS:])
                self.last_id += 1
                launch_id = layout.launch_ids[numbers] = self.last_id
                log.write(f"[{launch_id},{micros},{layout.ending % numbers}")

            if trial:
                journal.thread.variant = variant
            elif self.observers and not captured:
                launch = ObservedLaunch(LaunchKey(launch_id, micros), variant, stream, layout.names, values, is_new)
                self.observers.recorded(launch)

    def _layout(self, kernel: Any, context: Key, values: tuple[Any, ...], stack: Key) -> Layout | None:
        """None if the kernel is not to be recorded."""
        parts: list[Any] = []
        self.flatten(values, parts, [], {})
        key = context, tuple(parts), stack
        segment_is_full = self.journal.log.written > self.journal.segment_end
        if not segment_is_full and (layout := self.layouts.get(key)):
            return layout
        forms, numbers = arguments.separate(parts)
        call = self.calls.get((context, forms, stack))
        if segment_is_full or call is None:
            if not self.compilations.wanted(kernel):
                self.ignored.add(kernel.hash)
                return None
            call = self._record_call(kernel, Context(*context), forms, stack, len(values))
            self.calls[context, forms, stack] = call
        layout = self.layouts[key] = Layout(f"{call.id},[{numbers}]]\n", call.names)
        return layout

    def _record_call(self, kernel: Any, context: Context, forms: Key, stack: Key, count: int) -> KnownCall:
        journal = self.journal
        self.compilations.ensure(kernel)
        if context.captured:
            journal.note("Some launches were captured into CUDA graphs, whose replays cannot be seen.", loud=False)
        journal.turn_page()
        stack_id = self._stack_id(stack)
        self.last_id += 1
        call = KnownCall(self.last_id, _names(kernel.src, count))
        record = CallRecord(
            type="call",
            id=call.id,
            variant=context.variant,
            name=kernel.name,
            names=call.names,
            stack=stack_id,
            stream=context.stream,
            trial=context.trial,
            captured=context.captured,
            test=context.test,
            forms=[arguments.written(form) for form in forms],
        )
        journal.log.record(record)
        return call

    def _stack_id(self, stack: Key) -> int:
        if stack not in self.stacks:
            self.last_id += 1
            code = [frame.f_code for frame, _ in traceback.walk_stack(sys._getframe())]
            self.stacks[stack] = KnownStack(self.last_id, code)
            self.journal.log.record(StackRecord(type="stack", id=self.last_id, frames=frames(sys._getframe())))
        return self.stacks[stack].id


def _names(src: Any, count: int) -> tuple[str, ...]:
    function = getattr(src, "fn", None)
    names = tuple(getattr(function, "arg_names", ()))
    if len(names) > count:  # older Inductor versions leave the constants out of a launch
        names = tuple(name for index, name in enumerate(names) if (index,) not in src.constants)
    if len(names) != count:
        return tuple(f"arg{index}" for index in range(count))
    return names
