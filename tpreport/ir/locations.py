"""One table of source locations per variant. Every line of every stage holds an index into it."""

from collections.abc import Callable
from typing import Generic, TypeVar

from msgspec import Struct

Place = tuple[str, int]  # file and line
Chain = tuple[Place, ...]  # innermost first, then each call site
DEEPEST_CHAIN = 64

K = TypeVar("K")
V = TypeVar("V")


class Memo(dict[K, V], Generic[K, V]):
    """Computes each value once. On a million lines this is several times faster than a cached function."""

    def __init__(self, compute: Callable[[K], V]) -> None:
        self.compute = compute

    def __missing__(self, key: K) -> V:
        self[key] = value = self.compute(key)
        return value


class Locations:
    """Index 0 is the empty chain: a line that maps to nothing."""

    def __init__(self) -> None:
        self.chains: list[Chain] = [()]
        self._ids: dict[Chain, int] = {(): 0}
        self._by_place: dict[Place, list[Chain]] = {}

    def add(self, chain: Chain) -> int:
        if chain not in self._ids:
            self._ids[chain] = len(self.chains)
            self.chains.append(chain)
            self._by_place.setdefault(chain[0], []).append(chain)
        return self._ids[chain]

    def complete(self, place: Place, callers: Chain | None) -> int:
        """Assembly names callers by base name or not at all; the earlier stages know them in full."""
        known = self._by_place.get(place, [])
        if callers is None:
            return self.add(known[0] if len(known) == 1 else (place,))
        wanted = [(base_name(file), line) for file, line in callers]
        matches = (chain for chain in known if [(base_name(file), line) for file, line in chain[1:]] == wanted)
        return self.add(next(matches, (place, *callers)))


def base_name(file: str) -> str:
    return file.rpartition("/")[2]


class Listing(Struct):
    """A stage, line by line."""

    text: str
    lines: list[str]
    locations: list[int]
    opcodes: list[str] = []  # of assembly: the instruction on each line, or ""
