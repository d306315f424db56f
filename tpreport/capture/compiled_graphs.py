"""Records the launches of a compiled graph in full once, and from then on with one short line for each call.

That line is written before the call, so a kill loses none. Inductor's launchers then only count down, which shows
whether the call really made the launches that the line stands for. If it did not, the log is corrected.
"""

import re
import sys
import weakref
from dataclasses import dataclass, field
from typing import Any

from tpreport.capture.journal import Journal, cuda, is_capturing
from tpreport.capture.layouts import Layout, Numbers, Planned, Sequence
from tpreport.capture.segment import Segment
from tpreport.capture.stack_tree import node_of
from tpreport.log_format import LaunchKey

MOST_LEARNT = 100_000  # launches in all sequences; shapes may change without end

# In a graph's wrapper code: a number read from a tensor's values, and a size that is not among the graph's inputs.
_READS_DATA = re.compile(r"\.item\(\)|^ +u\d+\w* = ", re.MULTILINE)
_READS_SIZES = re.compile(r"\.size\(\)|\.stride\(\)")
_MISCOUNT = "A compiled graph stopped early as the log began a new segment, so a few launches too many are counted."


@dataclass(slots=True)
class _Graph:
    number_inputs: list[int]  # the positions of those that are sizes or other numbers
    reads_sizes: bool
    repeats: bool  # equal inputs give equal launches
    sequences: dict[tuple[Any, ...], Sequence] = field(default_factory=dict)


@dataclass(slots=True)
class GraphCall:
    """A call in progress. It is either learning its launches or following a sequence."""

    graph: _Graph
    key: tuple[Any, ...]
    learnt: Sequence | None = None
    sequence: Sequence | None = None
    segment: Segment | None = None
    run: LaunchKey | None = None
    left: int = 0  # launches that the log already has, and that are still to come

    def saw(self, launch: tuple[Layout, Numbers] | None) -> None:
        """A launch that had to be recorded by itself. None if that failed."""
        self.graph.sequences.pop(self.key, None)
        if launch is None or launch[0].site.context.trial:  # a later call will be an ordinary one
            self.learnt = None
        elif self.learnt is not None:
            self.learnt.launches.append(Planned(*launch))


class CompiledGraphs:
    def __init__(self, journal: Journal, watches_each_launch: bool) -> None:
        self._journal = journal
        self._is_on = not watches_each_launch
        self._graphs: dict[int, _Graph] = {}  # by id: Inductor's objects have no hash, and are pickled into its cache
        self._learnt = 0

    def begin(self, compiled: Any, inputs: list[Any]) -> GraphCall | None:
        """None if the call's launches are to be recorded one by one."""
        journal = self._journal
        if not self._is_on:
            return None
        graph = self._graphs.get(id(compiled)) or self._add_graph(compiled, inputs)
        if not graph.repeats or journal.thread.trial:
            return None
        stream = _current_stream()
        if stream and is_capturing():
            return None
        callers = node_of(sys._getframe(1))
        key = (stream, journal.test, *[inputs[at] for at in graph.number_inputs])
        if graph.reads_sizes:
            key += tuple([(one.shape, one.stride()) for one in inputs if hasattr(one, "stride")])
        sequence = graph.sequences.get(key)
        if sequence is None:
            return GraphCall(graph, key, learnt=Sequence(callers=callers))
        if not sequence.launches:
            return GraphCall(graph, key)
        segment, run = journal.write_sequence(sequence, callers)
        return GraphCall(graph, key, None, sequence, segment, run, left=len(sequence.launches))

    def end(self, call: GraphCall, returned: bool) -> None:
        if call.left:
            self._cut(call)
        if returned and call.learnt is not None:
            self._learnt += len(call.learnt.launches) + 1
            if self._learnt > MOST_LEARNT:
                self._learnt = 0
                for graph in list(self._graphs.values()):
                    graph.sequences.clear()
            call.graph.sequences[call.key] = call.learnt

    def meet_cuda_graph(self) -> None:
        """A graph that captures or replays one, as under `reduce-overhead`, launches other things on other calls."""
        if call := self._journal.thread.graph_call:
            call.graph.repeats = False
            call.learnt = None
            if call.left:
                self._cut(call)

    def _cut(self, call: GraphCall) -> None:
        assert call.sequence and call.run, "only a call that follows a sequence has launches left"
        made = len(call.sequence.launches) - call.left
        call.left = 0
        call.graph.sequences.pop(call.key, None)
        with self._journal.lock:
            if call.segment and call.segment is self._journal.segment:
                call.segment.cut_sequence(call.sequence, call.run, made)
            else:
                self._journal.note(_MISCOUNT)

    def _add_graph(self, compiled: Any, inputs: list[Any]) -> _Graph:
        graph = self._graphs[id(compiled)] = _Graph(
            number_inputs=[at for at, value in enumerate(inputs) if isinstance(value, int | float)],
            reads_sizes=bool(_READS_SIZES.search(compiled.source_code)),
            repeats=not _READS_DATA.search(compiled.source_code),
        )
        weakref.finalize(compiled, self._graphs.pop, id(compiled), None)
        return graph


def _current_stream() -> int:
    """Its handle, as the wrapper code gets it. `torch.cuda.current_stream` takes ten times as long."""
    if not cuda():
        return 0
    native = sys.modules["torch"]._C
    return int(native._cuda_getCurrentRawStream(native._cuda_getDevice()))
