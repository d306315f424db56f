"""Rebuilds the stacks of one segment from their tree."""

from typing import NamedTuple

from tpreport import log_format as log
from tpreport.errors import Malformed
from tpreport.logs.harvest import Harvest, make_stack

DEEPEST_STACK = 2000  # a deeper one loses its outermost frames


class _Node(NamedTuple):
    caller: int
    frame: log.Frame


class Move(NamedTuple):
    """The outer part of a stack, and what replaces it."""

    old: int
    new: int


class Stacks:
    def __init__(self, harvest: Harvest) -> None:
        self._harvest = harvest
        self._nodes: dict[int, _Node] = {}
        self._keys: dict[int, str] = {}

    def add_whole(self, record: log.StackRecord) -> None:
        self._keys[record["id"]] = self._harvest.keep(make_stack(record["frames"]))

    def add_frames(self, record: log.FramesRecord) -> None:
        caller = record["caller"]
        for node_id, frame in enumerate(record["frames"], record["id"]):
            if isinstance(frame, int):
                if frame not in self._nodes:
                    raise Malformed("the frame repeats one that is missing")
                frame = self._nodes[frame].frame
            self._nodes[node_id] = _Node(caller, frame)
            caller = node_id

    def key(self, stack_id: int, move: Move | None = None) -> str | None:
        """The stack's key in the run. None if the segment does not define it."""
        if stack_id not in self._nodes:
            return self._keys.get(stack_id)
        if move:
            return self._keep([*self._frames(stack_id, until=move.old), *self._frames(move.new)])
        if stack_id not in self._keys:
            self._keys[stack_id] = self._keep(self._frames(stack_id))
        return self._keys[stack_id]

    def _frames(self, node_id: int, until: int = 0) -> list[log.Frame]:
        """The innermost first."""
        frames: list[log.Frame] = []
        while node_id != until and node_id in self._nodes and len(frames) < DEEPEST_STACK:
            node_id, frame = self._nodes[node_id]
            frames.append(frame)
        return frames

    def _keep(self, innermost_first: list[log.Frame]) -> str:
        return self._harvest.keep(make_stack(reversed(innermost_first)))
