"""All call stacks of a process as one tree, in which finding the present one takes only the frames that are new.

A frame's callers cannot change while it runs, so each frame is marked with their node when it is first met. Keeping
the frames themselves would keep their tensors alive. The mark goes into `f_trace`, the one slot that a frame has
for other people's objects, and ends with the frame. A debugger that takes the slot costs only speed.
"""

import inspect
from types import CodeType, FrameType

MOST_NODES = 100_000

_RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


class Node:
    """A frame at one instruction, under all its callers."""

    __slots__ = ("callees", "caller", "code", "keeps_its_callers", "line")

    def __init__(self, caller: "Node | None", code: CodeType | None, line: int) -> None:
        self.caller = caller
        self.code = code
        self.line = line
        self.keeps_its_callers = code is not None and not code.co_flags & _RESUMABLE
        self.callees: dict[int, Node] = {}

    def __call__(self, frame: FrameType, event: str, argument: object) -> None:
        """Python calls a frame's `f_trace` once anything is tracing."""


ROOT = Node(None, None, 0)
_nodes = [ROOT]


def node_of(frame: FrameType | None) -> Node:
    node = ROOT
    unknown = []
    while frame is not None:
        unknown.append(frame)
        mark = frame.f_trace
        if type(mark) is Node:
            node = mark
            break
        frame = frame.f_back
    while unknown:
        frame = unknown.pop()
        callers = node
        instruction = id(frame.f_code) + frame.f_lasti  # its address: bytecode lies inside its code object
        node = callers.callees.get(instruction) or _add(callers, instruction, frame)
        if unknown and node.keeps_its_callers and frame.f_trace is None:  # the innermost is about to return
            frame.f_trace = callers
    return node


def _add(callers: Node, instruction: int, frame: FrameType) -> Node:
    if len(_nodes) > MOST_NODES:  # code that is generated without end; the nodes in use stay valid
        for node in _nodes:
            node.callees.clear()
        _nodes[:] = [ROOT, callers]
    node = callers.callees[instruction] = Node(callers, frame.f_code, frame.f_lineno or 0)
    _nodes.append(node)
    return node
