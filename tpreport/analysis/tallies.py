"""Counts which launches had which value, in bounded memory."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

from msgspec import Struct

from tpreport.model import Scalar

MOST_RANGES = 6

type LaunchNumbers = Sequence[int]  # in order. Those that are added together are all lists, or all ranges


class Range(NamedTuple):
    """Both ends are included."""

    first: int
    last: int


class Extremes(NamedTuple):
    lowest: float
    highest: float


class Tally(Struct):
    words: Any  # a value's text, or a distinct launch's text by field
    count: int = 0
    ranges: list[Range] = []  # of launch numbers; one more than MOST_RANGES means that others follow

    def add(self, groups: list[LaunchNumbers]) -> None:
        self.count += sum(map(len, groups))
        if len(self.ranges) > MOST_RANGES:
            return
        if isinstance(groups[0], range):
            self._extend_ranges(sorted((group[0], group[-1]) for group in groups))
        else:
            numbers = sorted(chain.from_iterable(groups))
            self._extend_ranges(zip(numbers, numbers))

    def _extend_ranges(self, spans: Iterable[tuple[int, int]]) -> None:
        """`spans` are the first and last numbers of launches in a row, in order."""
        later = iter(spans)
        first, last = self.ranges.pop() if self.ranges else next(later)
        for start, end in later:
            if start != last + 1:
                if len(self.ranges) == MOST_RANGES:
                    break
                self.ranges.append(Range(first, last))
                first = start
            last = end
        self.ranges.append(Range(first, last))


class Tallies(Struct):
    """The first values seen. Only those are ever put into words."""

    kept: dict[Hashable, Tally] = {}
    others: int = 0  # launches with a later value
    span: Extremes | None = None  # of all values, if they are numbers

    def add(
        self, values: Sequence[Hashable], groups: list[LaunchNumbers], most: int, words: Callable[[Any], Any]
    ) -> None:
        """Each value is that of one group of launches."""
        kept = self.kept
        by_value = defaultdict(list)
        for value, numbers in zip(values, groups):
            if value not in kept:
                if len(kept) >= most:
                    self.others += len(numbers)
                    continue
                kept[value] = Tally(words(value))
            by_value[value].append(numbers)
        for value, own in by_value.items():
            kept[value].add(own)

    def add_alike(self, value: Hashable, groups: list[LaunchNumbers], most: int, words: Callable[[Any], Any]) -> None:
        """All groups have this one value."""
        if value not in self.kept and len(self.kept) >= most:
            self.others += sum(map(len, groups))
            return
        if value not in self.kept:
            self.kept[value] = Tally(words(value))
        self.kept[value].add(groups)

    def widen(self, scalars: Sequence[Scalar]) -> None:
        numbers: list[float] = []
        for scalar in set(scalars):
            if scalar.type == "int":
                numbers.append(int(scalar.text))
            elif scalar.type == "float" and scalar.text != "nan":
                numbers.append(float(scalar.text))
        if self.span:
            numbers += self.span
        if numbers:
            self.span = Extremes(min(numbers), max(numbers))
