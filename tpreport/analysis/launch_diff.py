"""What stayed the same and what varied across a kernel's launches."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct, field

from tpreport.analysis.tallies import LaunchNumbers, Tallies
from tpreport.model import Call, Group, Scalar, Tensor, Value
from tpreport.model.values import clip, leaves, show

MOST_VALUES = 12
MOST_DISTINCT = 100
_FULL_ALIGNMENT = 16
_CONTEXT = ("variant", "grid", "call site", "stream", "rank", "test")

type Window = Mapping[tuple[Call, int | None], LaunchNumbers]  # by call and rank
type Names = Mapping[str | None, str | None]  # call sites by stack, or short ids by hash
type _Columns = dict[str, Sequence[Any]]


class _Table(Struct):
    """Calls whose arguments are of the same kinds."""

    rows: list[tuple[Any, ...]] = []  # the fields of _CONTEXT, then the arguments
    groups: list[LaunchNumbers] = []  # one for each row


class LaunchDiff(Struct):
    count: int = 0
    fields: dict[str, Tallies] = {}
    distinct: Tallies = field(default_factory=Tallies)

    @property
    def varied(self) -> dict[str, Tallies]:
        return {name: tallies for name, tallies in self.fields.items() if len(tallies.kept) > 1}

    @property
    def same(self) -> dict[str, str]:
        found = {}
        for name, tallies in self.fields.items():
            if len(tallies.kept) == 1 and None not in tallies.kept:
                [tally] = tallies.kept.values()
                found[name] = tally.words
        return found

    def add(self, window: Window, sites: Names, ids: Names) -> None:
        """Count a run of launches. Going column by column makes a field that never varies nearly free."""
        tables: dict[tuple[tuple[str, ...], tuple[type, ...]], _Table] = defaultdict(_Table)
        for (call, rank), numbers in window.items():
            self.count += len(numbers)
            paths, values = call.names or (), call.values
            kinds = tuple(map(type, values))
            if Group in kinds:
                flat = dict(part for name, value in zip(paths, values) for part in leaves(name, value))
                paths, values = tuple(flat), tuple(flat.values())
                kinds = tuple(map(type, values))
            table = tables[paths, kinds]
            table.rows.append((call.variant, call.grid, sites[call.stack], call.stream, rank, call.test, *values))
            table.groups.append(numbers)
        for (paths, _), table in tables.items():
            self._add_columns(_columns(paths, table, ids), table.groups)

    def _add_columns(self, columns: _Columns, groups: list[LaunchNumbers]) -> None:
        for name, column in columns.items():
            tallies = self.fields.setdefault(name, Tallies())
            if column.count(column[0]) == len(column):
                tallies.add_alike(column[0], groups, MOST_VALUES, _words)
            else:
                tallies.add(column, groups, MOST_VALUES, _words)
            if isinstance(column[0], Scalar):
                tallies.widen(column)

        def words_by_field(row: tuple[object, ...]) -> dict[str, str]:
            return dict(zip(columns, map(_words, row)))

        self.distinct.add(list(zip(*columns.values())), groups, MOST_DISTINCT, words_by_field)


def _columns(paths: tuple[str, ...], table: _Table, ids: Names) -> _Columns:
    variants, grids, sites, streams, ranks, tests, *arguments = zip(*table.rows)
    columns: _Columns = {"variant": [ids[variant] for variant in variants], "grid": grids}
    for path, column in zip(paths, arguments):
        if isinstance(column[0], Tensor):
            columns |= _tensor_columns(path, column)
        elif path in _CONTEXT:
            columns[f"argument {path}"] = column
        else:
            columns[path] = column
    return columns | {"call site": sites, "stream": streams, "rank": ranks, "test": tests}


def _tensor_columns(path: str, tensors: Sequence[Tensor]) -> _Columns:
    """Only what can change the code or the work: not the address."""
    return {
        f"{path} dtype": [tensor.dtype for tensor in tensors],
        f"{path} shape": [tensor.shape for tensor in tensors],
        f"{path} strides": [tensor.strides for tensor in tensors],
        f"{path} alignment": [
            _lowest_bit(tensor.misalignment) if tensor.misalignment else _FULL_ALIGNMENT for tensor in tensors
        ],
    }


def _lowest_bit(number: int) -> int:
    return number & -number


def _words(value: object) -> str:
    if value is None:
        return "not recorded"
    if isinstance(value, Value):
        return show(value)
    if isinstance(value, tuple):
        value = list(value)
    return clip(str(value))
