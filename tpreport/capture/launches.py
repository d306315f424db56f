"""Records launches one by one. A repeated one costs three dictionary lookups and one short write."""

import sys
from typing import Any

from tpreport.capture import arguments
from tpreport.capture.compilations import Compilations
from tpreport.capture.journal import Journal, is_capturing
from tpreport.capture.layouts import Context, Layout, Numbers, Planned, Route, Sequence, Site
from tpreport.capture.observers import Observers
from tpreport.capture.observers.protocol import ObservedLaunch
from tpreport.capture.stack_tree import node_of
from tpreport.log_format import GRID_NUMBERS, LaunchKey

MOST_LAYOUTS = 32_000
_CONTEXT_LENGTH = len(Context._fields)
_UNSEEN_REPLAYS = "Some launches were captured into a CUDA graph that is not torch's, whose replays cannot be seen."


class Launches:
    def __init__(self, journal: Journal, compilations: Compilations, observers: Observers) -> None:
        self.journal = journal
        self.compilations = compilations
        self.observers = observers if observers.chosen else None
        self.flatten = arguments.Arguments().flatten
        self.layouts: dict[tuple[Any, ...], Layout] = {}  # by a Context's fields, then the arguments' parts
        self.ignored: set[str] = set()
        self.captures: list[Sequence] = []  # of the CUDA graphs that are being captured

    def record(self, kernel: Any, grid: Any, stream: Any, values: tuple[Any, ...]) -> tuple[Layout, Numbers] | None:
        """Returns the fields of a Planned, unless the kernel is left out.

        One long function, because each call into another would add to every launch.
        """
        variant = kernel.hash
        if variant in self.ignored:
            return None
        journal = self.journal
        trial = journal.thread.trial
        route: Route = "direct"
        if stream and is_capturing():  # stream 0 cannot capture
            route = "replayed" if self.captures else "captured"

        parts = [variant, stream, trial, route, journal.test, node_of(sys._getframe(2))]  # from the hook's caller
        scalars = [grid[0], 1, 1] if len(grid) == 1 else [*grid, 1][:GRID_NUMBERS]
        if not type(scalars[0]) is type(scalars[1]) is type(scalars[2]) is int:
            scalars = list(map(int, scalars))
        self.flatten(values, parts, scalars, {})
        key = tuple(parts)
        numbers = tuple(scalars)
        layout = self.layouts.get(key)
        is_new = False
        if layout is None:
            layout = self._new_layout(kernel, key, len(values))
            if layout is None:
                return None
            is_new = not journal.current_segment().knows(layout.site)
        if trial:
            journal.thread.variant = variant
        if route == "replayed":
            self.current_capture().launches.append(Planned(layout, numbers))
            return layout, numbers

        with journal.lock:
            segment = journal.segment
            if segment is None or segment.log.written > segment.end:
                segment = journal.current_segment()
            written = segment.write_launch(layout, numbers)
            if self.observers and not trial and route == "direct":
                launch = ObservedLaunch(LaunchKey(*written), variant, stream, layout.site.names, values, is_new)
                self.observers.recorded(launch)
        return layout, numbers

    def current_capture(self) -> Sequence:
        """A backward pass is captured from autograd's thread, which began no capture of its own."""
        return self.journal.thread.capture or self.captures[-1]

    def _new_layout(self, kernel: Any, key: tuple[Any, ...], argument_count: int) -> Layout | None:
        """None if the kernel is not to be recorded."""
        if not self.compilations.wanted(kernel):
            self.ignored.add(kernel.hash)
            return None
        self.compilations.ensure(kernel)
        context = Context(*key[:_CONTEXT_LENGTH])
        if context.route == "captured":
            self.journal.note(_UNSEEN_REPLAYS, loud=False)
        forms, template = arguments.separate(key[_CONTEXT_LENGTH:])
        if len(self.layouts) >= MOST_LAYOUTS:
            self.layouts.clear()
        site = Site(context, forms, kernel.name, _names(kernel.src, argument_count))
        layout = self.layouts[key] = Layout(site, template)
        return layout


def _names(src: Any, count: int) -> tuple[str, ...]:
    function = getattr(src, "fn", None)
    names = tuple(getattr(function, "arg_names", ()))
    if len(names) != count:
        return tuple(f"arg{index}" for index in range(count))
    return names
