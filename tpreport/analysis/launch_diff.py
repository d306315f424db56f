"""What stayed the same and what varied across a kernel's launches, in bounded memory."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from msgspec import Struct, field

from tpreport.model import Call, Frame, Group, Scalar, Tensor, Value
from tpreport.model.values import clip, leaves, show

MOST_VALUES = 12
MOST_DISTINCT = 100
MOST_RANGES = 6

Window = dict[tuple[Call, int | None], list[int]]  # launch numbers by call and rank
Names = Mapping[str | None, str | None]  # call sites by stack, or short ids by hash
_CONTEXT = ("variant", "grid", "call site", "stream", "rank", "test")


class Tally(Struct):
    words: Any  # a value's text, or a distinct launch's text by field
    count: int = 0
    ranges: list[list[int]] = []  # the first ones; one more than MOST_RANGES means that others follow

    def add(self, groups: list[list[int]]) -> None:
        self.count += sum(map(len, groups))
        ranges = self.ranges
        if len(ranges) <= MOST_RANGES:
            for number in sorted(chain.from_iterable(groups)):
                if ranges and ranges[-1][1] == number - 1:
                    ranges[-1][1] = number
                elif len(ranges) > MOST_RANGES:
                    break
                else:
                    ranges.append([number, number])


class Tallies(Struct):
    """The first values seen. Only those are ever put into words."""

    kept: dict[Hashable, Tally] = {}
    others: int = 0  # launches with a later value
    span: tuple[float, float] | None = None  # of all values, if they are numbers

    def add(self, values: Sequence[Hashable], groups: list[list[int]], most: int, words: Callable[[Any], Any]) -> None:
        kept, found = self.kept, defaultdict(list)
        for value, numbers in zip(values, groups):
            if value not in kept:
                if len(kept) >= most:
                    self.others += len(numbers)
                    continue
                kept[value] = Tally(words(value))
            found[value].append(numbers)
        for value, own in found.items():
            kept[value].add(own)

    def widen(self, scalars: Sequence[Scalar]) -> None:
        numbers = [
            number
            for one in set(scalars)
            if one.type in ("int", "float") and one.text != "nan"
            for number in [one.value]
        ]
        if found := [number for number in (*numbers, *(self.span or ())) if isinstance(number, int | float)]:
            self.span = min(found), max(found)


class LaunchDiff(Struct):
    count: int = 0
    fields: dict[str, Tallies] = {}
    distinct: Tallies = field(default_factory=Tallies)

    @property
    def varied(self) -> dict[str, Tallies]:
        return {name: tallies for name, tallies in self.fields.items() if len(tallies.kept) > 1}

    @property
    def same(self) -> dict[str, str]:
        alone = {name: tallies.kept for name, tallies in self.fields.items() if len(tallies.kept) == 1}
        return {name: tally.words for name, kept in alone.items() for value, tally in kept.items() if value is not None}

    def add(self, window: Window, sites: Names, ids: Names) -> None:
        """Count a run of launches, column by column among those whose arguments are of the same kinds."""
        tables: dict[Hashable, tuple[list[tuple[Any, ...]], list[list[int]]]] = defaultdict(lambda: ([], []))
        for (call, rank), numbers in window.items():
            self.count += len(numbers)
            paths, values = call.names or (), call.values
            if Group in (kinds := tuple(map(type, values))):
                flat = dict(part for name, value in zip(paths, values) for part in leaves(name, value))
                paths, values, kinds = tuple(flat), tuple(flat.values()), tuple(map(type, flat.values()))
            rows, groups = tables[paths, kinds]
            rows.append((call.variant, call.grid, sites[call.stack], call.stream, rank, call.test, *values))
            groups.append(numbers)
        for (paths, _), (rows, groups) in tables.items():  # type: ignore[misc]
            self._add_table(dict(_columns(paths, rows, ids)), groups)

    def _add_table(self, columns: dict[str, Sequence[Any]], groups: list[list[int]]) -> None:
        for name, column in columns.items():
            tallies = self.fields.setdefault(name, Tallies())
            if column.count(column[0]) == len(column):
                tallies.add(column[:1], [list(chain.from_iterable(groups))], MOST_VALUES, _words)
            else:
                tallies.add(column, groups, MOST_VALUES, _words)
            if isinstance(column[0], Scalar):
                tallies.widen(column)
        rows = list(zip(*columns.values()))
        self.distinct.add(rows, groups, MOST_DISTINCT, lambda row: dict(zip(columns, map(_words, row))))


def _columns(paths: tuple[str, ...], rows: list[tuple[Any, ...]], ids: Names) -> Iterator[tuple[str, Sequence[Any]]]:
    """Of a tensor, only what can change the code or the work: not its address."""
    variants, grids, *rest = zip(*rows)
    yield "variant", [ids[variant] for variant in variants]
    yield "grid", grids
    for path, column in zip(paths, rest[4:]):
        if isinstance(column[0], Tensor):
            yield f"{path} dtype", [tensor.dtype for tensor in column]
            yield f"{path} shape", [tensor.shape for tensor in column]
            yield f"{path} strides", [tensor.strides for tensor in column]
            yield f"{path} alignment", [tensor.misalignment & -tensor.misalignment or 16 for tensor in column]
        else:
            yield f"argument {path}" if path in _CONTEXT else path, column
    yield from zip(_CONTEXT[2:], rest)


def _words(value: object) -> str:
    if isinstance(value, Value):
        return show(value)
    return "not recorded" if value is None else clip(str(list(value) if isinstance(value, tuple) else value))


def call_site(stack: tuple[Frame, ...]) -> str:
    """The user's innermost frame, or else the innermost one outside Triton and torch."""
    entry = next((at for at, frame in enumerate(stack) if frame.file.endswith("triton/runtime/jit.py")), len(stack))
    stack = stack[: entry or None]  # what Triton calls in turn is a hook or a driver
    own = [frame for frame in stack if not frame.library]
    outside = [frame for frame in stack if not any(part in f"/{frame.file}" for part in ("/triton/", "/torch/", "/<"))]
    frames = own or outside or stack
    return f"{frames[-1].file}:{frames[-1].line}" if frames else "not recorded"
