"""Everything that one variant's IR says, without the IR itself."""

from collections import Counter
from collections.abc import Callable
from typing import TypeVar

from msgspec import Struct

from tpreport.analysis import estimates, pipeline
from tpreport.analysis.accesses import Access, accesses
from tpreport.analysis.instructions import Instructions, instructions
from tpreport.analysis.resources import Resources, resources
from tpreport.errors import MALFORMED
from tpreport.ir.locations import Chain
from tpreport.ir.stages import Stages
from tpreport.model import Source, Variant

T = TypeVar("T")


class Code(Struct):
    stages: dict[str, tuple[int, int]]  # lines, and how many of them map to Python
    chains: list[Chain]
    sources: list[Source]
    resources: Resources
    assembly: dict[str, Instructions]
    accesses: list[Access]
    pipelines: list[pipeline.Pipeline]
    conversions: list[pipeline.Conversion]
    costs: list[estimates.Cost]
    ping_pong: bool
    casts_addresses: bool  # turns integers into pointers
    problems: list[str]
    fingerprint: str | None = None

    @property
    def machine(self) -> Instructions | None:
        """The lowest level that the log has."""
        return next(reversed(self.assembly.values()), None)

    @property
    def virtual(self) -> Instructions | None:
        """The level that every log has: PTX or AMDGCN."""
        return next(iter(self.assembly.values()), None)

    @property
    def stayed_global(self) -> list[Access]:
        """On AMD, the block accesses that did not become buffer operations."""
        return [access for access in self.accesses if access.route == "global" and not access.scalar]

    @property
    def routes(self) -> dict[str, dict[str, Counter[str]]]:
        """AMD's loads, stores and atomics by level and by kind of addressing."""
        ttgir: dict[str, Counter[str]] = {"buffer": Counter(), "global": Counter()}
        amdgcn: dict[str, Counter[str]] = {"buffer": Counter(), "global": Counter(), "flat": Counter()}
        for access in self.accesses:
            ttgir.get(access.route, Counter())[access.action] += 1
        for meaning, count in self.virtual.whole.accesses.items() if self.virtual else ():
            amdgcn.get(meaning.space, Counter())[meaning.action] += count
        return {"TTGIR": ttgir} | ({"AMDGCN": amdgcn} if self.virtual else {})

    def reads(self, argument: str) -> bool:
        """False for an output, whose contents before the launch mean nothing."""
        return bool(self._actions(argument) - {"store"})

    def only_writes(self, argument: str) -> bool:
        return self._actions(argument) == {"store"}

    def _actions(self, path: str) -> set[str]:
        """`path` may lead into the argument, as in `descriptor.base`."""
        return {
            access.action for access in self.accesses if not access.roots.isdisjoint((path, path.partition(".")[0]))
        }


def analyse_code(variant: Variant, stages: Stages) -> Code:
    problems = list(stages.problems)

    def attempt(what: str, analysis: Callable[[], T], otherwise: T) -> T:
        try:
            return analysis()
        except MALFORMED:
            problems.append(f"The {what} could not be worked out from this IR.")
            return otherwise

    ttir, ttgir, leaves = stages.ops.get("ttir", []), stages.ops.get("ttgir", []), variant.leaves
    listings = {name: listing for name, listing in stages.listings.items() if listing.opcodes}
    assembly: dict[str, Instructions] = attempt(
        "instruction mix", lambda: {name: instructions(name, one) for name, one in listings.items()}, {}
    )
    priorities = "amdgcn" in assembly and assembly["amdgcn"].priorities > 0
    return Code(
        stages={
            name: (len(one.lines), len(one.lines) - one.locations.count(0)) for name, one in stages.listings.items()
        },
        chains=stages.table.chains,
        sources=stages.sources(variant),
        resources=attempt("resource use", lambda: resources(variant, stages), Resources()),
        assembly=assembly,
        accesses=attempt("memory accesses", lambda: accesses(ttgir, leaves), []),
        pipelines=attempt("loop pipelines", lambda: pipeline.pipelines(ttgir), []),
        conversions=attempt("layout conversions", lambda: pipeline.conversions(ttgir), []),
        costs=attempt("bytes and FLOPs", lambda: estimates.costs(ttir, leaves), []),
        ping_pong=priorities and any(op.name.endswith(("setprio", "cond_barrier")) for op in ttgir),
        casts_addresses=any(op.name == "tt.int_to_ptr" for op in ttir or ttgir),
        problems=problems,
    )
