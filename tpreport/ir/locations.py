"""One table of source locations per variant. Every line of every stage holds an index into it."""

from msgspec import Struct

from tpreport.file_names import base_name
from tpreport.model import Place

type Chain = tuple[Place, ...]  # innermost first, then each call site
DEEPEST_CHAIN = 64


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
        wanted = _abbreviated(callers)
        for chain in known:
            if _abbreviated(chain[1:]) == wanted:
                return self.add(chain)
        return self.add((place, *callers)[:DEEPEST_CHAIN])


def _abbreviated(chain: Chain) -> list[tuple[str, int]]:
    return [(base_name(file), line) for file, line in chain]


class Listing(Struct):
    """A stage, line by line."""

    text: str
    lines: list[str]
    locations: list[int]
    opcodes: list[str] = []  # of assembly: the instruction on each line, or ""
