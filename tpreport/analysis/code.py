"""Everything that one variant's IR says, without the IR itself."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct

from tpreport.analysis.accesses import Access, accesses
from tpreport.analysis.argument_paths import parameters_holding
from tpreport.analysis.buffer_refusals import Refusal, refusals
from tpreport.analysis.conversions import Conversion, conversions
from tpreport.analysis.estimates import Cost, costs
from tpreport.analysis.instructions import Instructions, instructions
from tpreport.analysis.pipeline import Pipeline, pipelines
from tpreport.analysis.resources import Resources, resources
from tpreport.errors import Malformed
from tpreport.hardware import is_amd
from tpreport.ir.locations import Chain, Listing
from tpreport.ir.mlir import Op
from tpreport.ir.sources import sources
from tpreport.ir.stages import Stages
from tpreport.model import Call, Source, Variant


class LineCounts(NamedTuple):
    lines: int
    mapped_lines: int  # to Python


class Code(Struct):
    stages: dict[str, LineCounts]
    chains: list[Chain]
    sources: list[Source]
    resources: Resources
    assembly: dict[str, Instructions]
    accesses: list[Access]
    refusals: dict[int, Refusal]  # on AMD, why the access on a line of TTGIR stayed global
    pipelines: list[Pipeline]
    conversions: list[Conversion]
    costs: list[Cost]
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
        return [access for access in self.accesses if access.line in self.refusals]

    @property
    def routes(self) -> dict[str, dict[str, Counter[str]]]:
        """AMD's loads, stores and atomics by level and by kind of addressing."""
        ttgir: dict[str, Counter[str]] = {"buffer": Counter(), "global": Counter()}
        amdgcn: dict[str, Counter[str]] = {"buffer": Counter(), "global": Counter(), "flat": Counter()}
        for access in self.accesses:
            if access.route in ttgir:
                ttgir[access.route][access.action] += 1
        if not self.virtual:
            return {"TTGIR": ttgir}
        for meaning, count in self.virtual.whole.accesses.items():
            if meaning.space in amdgcn:
                amdgcn[meaning.space][meaning.action] += count
        return {"TTGIR": ttgir, "AMDGCN": amdgcn}

    def accesses_to(self, path: str, call: Call) -> list[Access]:
        """To the tensor at a path of this launch, such as `pair[0]` or `descriptor.base`."""
        names = parameters_holding(path, call)
        return [access for access in self.accesses if not access.roots.isdisjoint(names)]

    def reads(self, path: str, call: Call) -> bool:
        """False for an output, whose contents before the launch mean nothing."""
        return any(access.action != "store" for access in self.accesses_to(path, call))

    def only_writes(self, path: str, call: Call) -> bool:
        return {access.action for access in self.accesses_to(path, call)} == {"store"}


def analyse_code(variant: Variant, stages: Stages) -> Code:
    problems = stages.problems

    def attempt[T](what: str, analysis: Callable[[], T], otherwise: T) -> T:
        try:
            return analysis()
        except Malformed:
            problems.append(f"The {what} could not be worked out from this IR.")
            return otherwise

    ttir, ttgir = stages.ops("ttir"), stages.ops("ttgir")
    parameters = variant.leaves
    assembly: dict[str, Instructions] = attempt("instruction mix", lambda: _assembly(stages), {})
    found = accesses(ttgir, parameters)
    global_blocks = [access for access in found if access.route == "global" and not access.scalar]
    return Code(
        stages={name: _line_counts(listing) for name, listing in stages.listings.items()},
        chains=stages.chains,
        sources=sources(variant, stages.chains),
        resources=attempt("resource use", lambda: resources(variant, stages), Resources()),
        assembly=assembly,
        accesses=found,
        refusals=refusals(variant, ttgir, global_blocks) if is_amd(variant.target) else {},
        pipelines=pipelines(ttgir),
        conversions=attempt("layout conversions", lambda: conversions(ttgir), []),
        costs=attempt("bytes and FLOPs", lambda: costs(ttir, parameters), []),
        ping_pong=_has_ping_pong(ttgir, assembly.get("amdgcn")),
        casts_addresses=any(op.name == "tt.int_to_ptr" for op in ttir or ttgir),
        problems=problems,
    )


def _assembly(stages: Stages) -> dict[str, Instructions]:
    found = {}
    for stage in stages:
        listing = stages.listing(stage.name)
        if listing.opcodes:
            found[stage.name] = instructions(stage.name, stage.language, listing)
    return found


def _line_counts(listing: Listing) -> LineCounts:
    lines = len(listing.lines)
    return LineCounts(lines, mapped_lines=lines - listing.locations.count(0))


def _has_ping_pong(ttgir: list[Op], amdgcn: Instructions | None) -> bool:
    if amdgcn is None or not amdgcn.priorities:
        return False
    return any(op.name.endswith(("setprio", "cond_barrier")) for op in ttgir)
