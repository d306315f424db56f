"""What a rule is, what it yields, and the evidence that several rules cite."""

from collections.abc import Callable, Iterable
from typing import Literal

from msgspec import Struct

from tpreport.analysis.facts import KernelFacts, VariantFacts
from tpreport.analysis.report import SuspectKernel
from tpreport.model import Place, Run

type Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")

_MOST_PLACES = 6


class Finding(Struct, frozen=True):
    rule: str
    severity: Severity
    message: str  # the evidence; names stand in backticks
    advice: str
    variant: str | None = None
    places: tuple[Place, ...] = ()
    detail: str = ""  # a traceback or the like
    suspects: tuple[SuspectKernel, ...] = ()  # of a finding of the run


class Rule(Struct, frozen=True):
    name: str
    check_variant: Callable[[VariantFacts], Iterable[Finding]] | None = None  # need not fill in `Finding.variant`
    check_kernel: Callable[[KernelFacts], Iterable[Finding]] | None = None
    check_run: Callable[[Run], Iterable[Finding]] | None = None
    explains_losing: bool = False  # worth saying of an autotune config that lost


def places_of(facts: VariantFacts, locations: Iterable[int]) -> tuple[Place, ...]:
    """The first few distinct lines of Python."""
    places = filter(None, map(facts.place, locations))
    return tuple(dict.fromkeys(places))[:_MOST_PLACES]


def first_few(items: list[str], most: int, separator: str) -> str:
    if len(items) > most:
        items = [*items[:most], "…"]
    return separator.join(items)
