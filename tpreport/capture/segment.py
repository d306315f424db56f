"""One segment of a log: the ids that mean something in it, and the writing of launches."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from time import perf_counter_ns
from typing import NamedTuple

from tpreport.capture import arguments
from tpreport.capture.layouts import Layout, Numbers, Planned, Sequence, Site
from tpreport.capture.log import Log
from tpreport.capture.stack_tree import Node
from tpreport.capture.stacks import frame_of
from tpreport.log_format import (
    CallRecord,
    CutRecord,
    Frame,
    FramesRecord,
    LaunchKey,
    MovedRecord,
    Record,
    SequenceRecord,
)

# A segment grows with its definitions, so that they stay a small part of the log however long a step is.
BYTES_PER_DEFINED_BYTE = 8
LARGEST_SEGMENT = 32 << 20
MOST_LAUNCH_IDS = 32_000  # remembered for repeating


@dataclass(slots=True)
class _Call:
    id: int
    example: Planned
    launches: int = 0


@dataclass(slots=True)
class _Launch:
    id: int
    call: _Call


@dataclass(slots=True)
class _Sequence:
    calls: list[_Call]
    ids: dict[Node, int]  # by the callers of a run
    runs: int = 0


class Counted(NamedTuple):
    example: Planned
    launches: int


class Segment:
    def __init__(self, log: Log, size: int, clock: int) -> None:
        """`clock` is the reading of `perf_counter_ns` from which the segment's times count."""
        self.log = log
        self.end = log.written + size  # the log's size at which the next segment is due
        self._start = log.written
        self._clock = clock
        self._defined_bytes = 0
        self._frames: dict[Frame, int] = {}
        self._stacks: dict[Node, int] = {}
        self._stack_count = 0
        self._calls: dict[Site, _Call] = {}
        self._launches: dict[tuple[Layout, Numbers], _Launch] = {}
        self._sequences: dict[Sequence, _Sequence] = {}
        self._last_id = 0  # of a launch or a sequence

    def knows(self, site: Site) -> bool:
        return site in self._calls

    def write_launch(self, layout: Layout, numbers: Numbers) -> tuple[int, int]:
        """Writes the short or the long form of log_format.Launch. Returns the fields of its LaunchKey."""
        micros = (perf_counter_ns() - self._clock) // 1000
        launch = self._launches.get((layout, numbers))
        if launch is not None:
            self.log.write(f"[{launch.id},{micros}]\n")
        else:
            call = self._calls.get(layout.site) or self._define_call(Planned(layout, numbers))
            if len(self._launches) >= MOST_LAUNCH_IDS:
                self._launches.clear()
            self._last_id += 1
            launch = self._launches[layout, numbers] = _Launch(self._last_id, call)
            self.log.write(f"[{launch.id},{micros},{call.id},[{layout.template % numbers}]]\n")
        launch.call.launches += 1
        return launch.id, micros

    def write_sequence(self, sequence: Sequence, callers: Node) -> LaunchKey:
        known = self._sequences.get(sequence) or self._define_sequence(sequence)
        run_id = known.ids.get(callers) or self._define_move(sequence, callers)
        known.runs += 1
        micros = (perf_counter_ns() - self._clock) // 1000
        self.log.write(f"[{run_id},{micros}]\n")
        return LaunchKey(run_id, micros)

    def cut_sequence(self, sequence: Sequence, run: LaunchKey, made: int) -> None:
        """That run of it ended after its first `made` launches."""
        for call in self._sequences[sequence].calls[made:]:
            call.launches -= 1
        self.log.record(CutRecord(type="cut", launch=run, made=made))

    def counts(self) -> Iterator[Counted]:
        """How often each site has launched in this segment."""
        totals = {call.id: call.launches for call in self._calls.values()}
        for sequence in self._sequences.values():
            for call in sequence.calls:
                totals[call.id] += sequence.runs
        return (Counted(call.example, totals[call.id]) for call in self._calls.values() if totals[call.id])

    def _define_sequence(self, sequence: Sequence) -> _Sequence:
        calls = [self._calls.get(one.layout.site) or self._define_call(one) for one in sequence.launches]
        self._last_id += 1
        launches = [(call.id, json.loads(one.text)) for call, one in zip(calls, sequence.launches)]
        self._define(SequenceRecord(type="sequence", id=self._last_id, launches=launches))
        known = self._sequences[sequence] = _Sequence(calls, {sequence.callers: self._last_id})
        return known

    def _define_move(self, sequence: Sequence, callers: Node) -> int:
        ids = self._sequences[sequence].ids
        self._last_id += 1
        record = MovedRecord(
            type="moved",
            id=self._last_id,
            sequence=ids[sequence.callers],
            old_stack=self._stack_id(sequence.callers),
            new_stack=self._stack_id(callers),
        )
        self._define(record)
        ids[callers] = record["id"]
        return record["id"]

    def _define_call(self, example: Planned) -> _Call:
        site = example.layout.site
        context = site.context
        record = CallRecord(
            type="call",
            id=len(self._calls) + 1,
            variant=context.variant,
            name=site.kernel,
            names=site.names,
            stack=self._stack_id(context.stack),
            stream=context.stream,
            forms=[arguments.written(form) for form in site.forms],
        )
        if context.trial:
            record["trial"] = True
        if context.route == "replayed":
            record["replayed"] = True
        if context.route == "captured":
            record["captured"] = True
        if context.test:
            record["test"] = context.test
        self._define(record)
        call = self._calls[site] = _Call(record["id"], example)
        return call

    def _stack_id(self, innermost: Node) -> int:
        """Defines the frames that no stack before it had. 0 is the empty stack."""
        new = []
        node = innermost
        while node.caller is not None and node not in self._stacks:
            new.append(node)
            node = node.caller
        stack_id = self._stacks.get(node, 0)
        record = FramesRecord(type="frames", id=self._stack_count + 1, caller=stack_id, frames=[])
        for node in reversed(new):
            if node.code and (frame := frame_of(node.code, node.line)):
                record["frames"].append(self._frames.get(frame, frame))
                self._frames.setdefault(frame, self._stack_count + 1)
                self._stack_count += 1
                stack_id = self._stack_count
            self._stacks[node] = stack_id
        if record["frames"]:
            self._define(record)
        return stack_id

    def _define(self, record: Record) -> None:
        before = self.log.written
        self.log.record(record)
        self._defined_bytes += self.log.written - before
        size = min(self._defined_bytes * BYTES_PER_DEFINED_BYTE, LARGEST_SEGMENT)
        self.end = max(self.end, self._start + size)
