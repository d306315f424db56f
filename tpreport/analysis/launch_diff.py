"""What stayed the same and what varied across a kernel's launches, in bounded memory."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import chain

from msgspec import Struct

from tpreport.model import Call, Frame, Scalar, Tensor, Value
from tpreport.model.values import leaves, show

MOST_VALUES = 12
MOST_DISTINCT = 100
MOST_RANGES = 6

Window = dict[tuple[Call, int | None], list[int]]  # launch numbers by call and rank


class Tally(Struct):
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


class Field(Struct):
    values: dict[str, Tally] = {}
    others: int = 0  # launches with a value beyond the first MOST_VALUES
    span: tuple[float, float] | None = None  # of a number


class LaunchDiff(Struct):
    count: int = 0
    fields: dict[str, Field] = {}
    distinct: dict[tuple[tuple[str, str], ...], Tally] = {}
    others: int = 0  # launches beyond the first MOST_DISTINCT kinds

    @property
    def varied(self) -> dict[str, Field]:
        return {name: field for name, field in self.fields.items() if len(field.values) > 1}

    @property
    def same(self) -> dict[str, str]:
        return {name: next(iter(field.values)) for name, field in self.fields.items() if len(field.values) == 1}

    def add(self, window: Window, sites: dict[str | None, str]) -> None:
        """Count a run of launches. Each distinct value is put into words once."""
        by_part: dict[tuple[str, Hashable], list[list[int]]] = defaultdict(list)
        kinds: dict[tuple[tuple[str, str], ...], list[list[int]]] = defaultdict(list)
        words: dict[tuple[str, Hashable], list[tuple[str, str]]] = {}
        rows = []
        for (call, rank), numbers in window.items():
            self.count += len(numbers)
            parts: list[tuple[str, Hashable]] = [
                ("variant", call.variant), ("grid", call.grid), *zip(call.names or (), call.values),
                ("call site", sites[call.stack]), ("stream", call.stream), ("rank", rank), ("test", call.test),
            ]  # fmt: skip
            for part in parts:
                by_part[part].append(numbers)
            rows.append((parts, numbers))
        by_text: dict[tuple[str, str], list[list[int]]] = defaultdict(list)
        for part, groups in by_part.items():
            words[part] = list(_words(*part))
            for pair in words[part]:
                by_text[pair] += groups
        for (name, text), groups in by_text.items():
            field = self.fields.get(name) or self.fields.setdefault(name, Field())
            field.others += _count(field.values, text, groups, MOST_VALUES)
        for name, value in by_part:
            if type(value) is Scalar and value.type in ("int", "float") and name not in _RESERVED:
                self._widen(name, value)
        for parts, numbers in rows:
            kinds[tuple(chain.from_iterable(map(words.__getitem__, parts)))].append(numbers)
        for kind, groups in kinds.items():
            self.others += _count(self.distinct, kind, groups, MOST_DISTINCT)

    def _widen(self, name: str, value: Scalar) -> None:
        number = value.value
        if isinstance(number, int | float) and number == number:
            field = self.fields[name]
            low, high = field.span or (number, number)
            field.span = min(low, number), max(high, number)


def _count(tallies: dict, key: Hashable, groups: list[list[int]], most: int) -> int:  # type: ignore[type-arg]
    """Tally the launches under `key`, or return their number if there is no room for it."""
    if key not in tallies and len(tallies) >= most:
        return sum(map(len, groups))
    tallies.setdefault(key, Tally()).add(groups)
    return 0


def _words(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, Value):
        for path, leaf in leaves(name, value):
            label = f"argument {path}" if path in _RESERVED else path
            if isinstance(leaf, Tensor):
                yield f"{label} dtype", leaf.dtype
                yield f"{label} shape", str(list(leaf.shape))
                yield f"{label} strides", str(list(leaf.strides))
                yield f"{label} alignment", f"{leaf.misalignment & -leaf.misalignment or 16} bytes"
            else:
                yield label, show(leaf)
    elif name == "variant":
        yield name, str(value)[:8] if value else "not recorded"
    elif value is not None:
        yield name, str(value)


_RESERVED = {"variant", "grid", "stream", "rank", "test"}


def call_site(stack: tuple[Frame, ...]) -> str:
    """The user's innermost frame, or else the innermost one outside Triton and torch."""
    own = [frame for frame in stack if not frame.library]
    outside = [frame for frame in stack if not any(part in f"/{frame.file}" for part in ("/triton/", "/torch/", "/<"))]
    frames = own or outside or stack
    return f"{frames[-1].file}:{frames[-1].line}" if frames else "not recorded"
