"""How the recorder holds launches, apart from any one segment of the log."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from tpreport.capture.stack_tree import ROOT, Node

type Numbers = tuple[Any, ...]  # a launch's grid and scalars
# A launch that is captured into a graph does not run. It is `replayed` if we will see that graph's replays.
type Route = Literal["direct", "replayed", "captured"]


class Context(NamedTuple):
    variant: str
    stream: int
    trial: bool
    route: Route
    test: str | None
    stack: Node


class Site(NamedTuple):
    """What launches that differ only in their numbers have in common: a `call` record."""

    context: Context
    forms: tuple[Any, ...]
    kernel: str
    names: tuple[str, ...]


@dataclass(slots=True, eq=False)
class Layout:
    """What launches that differ only in grid and scalars have in common."""

    site: Site
    template: str  # all numbers of such a launch, with a gap for each of those


class Planned(NamedTuple):
    layout: Layout
    numbers: Numbers

    @property
    def text(self) -> str:
        return f"[{self.layout.template % self.numbers}]"


@dataclass(slots=True, eq=False)
class Sequence:
    """The launches that one call of a compiled graph, or one replay of a CUDA graph, makes."""

    launches: list[Planned] = field(default_factory=list)
    callers: Node = ROOT  # of the call in which it was learnt
