"""Rules that turn facts into advice. To add one, write it here, list it below and explain it in templates/findings."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from msgspec import Struct, structs

from tpreport.analysis.accesses import Access, Pattern
from tpreport.analysis.facts import KernelFacts, VariantFacts
from tpreport.analysis.specialisation import differing, label
from tpreport.hardware import ARCHITECTURES, is_amd
from tpreport.model import Parameter, Place, Scalar
from tpreport.model.stages import stage_title
from tpreport.model.values import clip

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")
_FEWEST_UNITS = 32  # SMs or CUs of a small GPU: a grid that fits on those at once gains nothing from more room

# How ptxas, LLVM and MLIR announce the cause of a failure.
_CAUSE = re.compile(r"(?:\berror +: |LLVM ERROR: |: (?=Assertion `)|\d: error: )(.+)")


class Finding(Struct, frozen=True):
    rule: str
    severity: Severity
    message: str  # the evidence; names stand in backticks
    advice: str
    variant: str | None = None
    places: tuple[Place, ...] = ()
    detail: str = ""  # a traceback or the like


def findings(kernel: KernelFacts) -> list[Finding]:
    found = [finding for rule in KERNEL_RULES for finding in rule(kernel)]
    for facts in kernel.variants:
        for finding in (finding for rule in VARIANT_RULES for finding in rule(facts)):
            finding = structs.replace(finding, variant=facts.variant.hash)
            if facts.role == "trial":  # the autotuner has dealt with it: only what explains the loss is kept
                if finding.rule not in ("failed", "shared-memory-limit", "spills"):
                    continue
                finding = structs.replace(finding, severity="info", message=f"Autotune trial only: {finding.message}")
            found.append(finding)
    return sorted(found, key=lambda finding: SEVERITIES.index(finding.severity))


def _places(facts: VariantFacts, locations: Iterable[int]) -> tuple[Place, ...]:
    return tuple(dict.fromkeys(filter(None, map(facts.place, locations))))[:6]


def _names(accesses: Iterable[Access]) -> str:
    return ", ".join(f"`{name}`" for name in sorted({root for access in accesses for root in access.roots}))


def shared_limit(facts: VariantFacts) -> int | None:
    """The limit, if the variant is over it. The driver's own word counts before the table's."""
    error, arch = facts.variant.error, ARCHITECTURES.get(facts.variant.target or "")
    if error and (told := re.search(r"shared memory, Required: \d+, Hardware limit: (\d{1,12})", error.message)):
        return int(told[1])
    return arch.shared_limit if arch and (facts.code.resources.shared_bytes or 0) > arch.shared_limit else None


def failed(facts: VariantFacts) -> Iterator[Finding]:
    error = facts.variant.error
    if not error or (error.stage == "load" and shared_limit(facts)):
        return
    where = {"frontend": "in the front end", "load": "while loading"}.get(
        error.stage, f"while making {stage_title(error.stage)}"
    )
    cause = _CAUSE.search(error.diagnostics or error.message)
    last = cause[1] if cause else error.message.strip().rpartition("\n")[2]
    if error.type == "crash":
        message = f"The process ended {where}: the compiler crashed, or was killed."
    else:
        message = f"{error.type} {where}: {clip(last)}"
    advice = (
        "Fix the line above; the traceback ends with the cause."
        if error.stage == "frontend"
        else "Run the reproducer. If it fails alike, attach it to a Triton bug report."
    )
    detail = "\n\n".join(filter(None, [error.diagnostics, error.traceback or error.message]))
    yield Finding(
        "failed", "error", message, advice, places=(error.source_line,) if error.source_line else (), detail=detail
    )


def shared_memory_limit(facts: VariantFacts) -> Iterator[Finding]:
    limit, needed = shared_limit(facts), facts.code.resources.shared_bytes
    if limit is None or needed is None:
        return
    fits = [name for name, arch in ARCHITECTURES.items() if arch.shared_limit >= needed]
    sizes = [
        f"`{leaf.name}` = {leaf.value.text}"
        for leaf in facts.variant.leaves
        if isinstance(leaf.value, Scalar) and leaf.value.type == "int" and int(leaf.value.text) >= 16
    ]
    stages = facts.variant.number("num_stages") or 1
    knobs = ([f"`num_stages` = {stages}"] if stages > 1 else []) + sizes
    advice = f"Lower {' or '.join(knobs) or 'the block sizes'}. "
    advice += f"That much fits on {', '.join(fits)}." if fits else "No known GPU has that much."
    message = f"Needs {needed:,} bytes of shared memory; {facts.variant.target} allows {limit:,}. It cannot launch."
    places = _places(facts, (access.location for access in facts.code.accesses if access.in_loop))
    yield Finding(
        "shared-memory-limit",
        "error",
        message,
        advice,
        None,
        places,
        facts.variant.error.traceback if facts.variant.error else "",
    )


def spills(facts: VariantFacts) -> Iterator[Finding]:
    used, machine = facts.code.resources, facts.code.machine
    if not used.spills:
        return
    scratch = Counter(machine.scratch if machine and machine.stage != "ptx" else {})
    count = f"{used.vgpr_spills:,} VGPRs" if used.vgpr_spills else "registers"
    if used.spill_bytes:
        message = f"Spills {count} to {used.spill_bytes:,} bytes per thread, with {used.registers} registers in use."
    else:
        message = f"Spills registers: the SASS has {scratch.total():,} `STL` and `LDL` instructions."
    advice = f"Use smaller blocks, or more warps than {used.num_warps} so that each thread holds less."
    places = _places(facts, (location for location, _ in scratch.most_common(8)))[:3]
    yield Finding(
        "spills", "warning" if (used.spill_bytes or scratch.total()) > 32 else "info", message, advice, places=places
    )


def low_occupancy(facts: VariantFacts) -> Iterator[Finding]:
    used, virtual = facts.code.resources, facts.code.virtual
    held = used.occupancy
    if not held or not held.blocks or not (held.next_registers or held.next_shared):
        return
    matrix = bool(virtual and virtual.whole.matrix)  # pipelined matrix kernels trade occupancy for tiles on purpose
    near = (
        is_amd(facts.variant.target)
        and not held.next_shared
        and (used.registers or 0) - (held.next_registers or 0) <= 8
    )
    if held.fraction >= (0.125 if matrix else 0.25) and not (near and held.fraction <= 0.5):
        return
    steps = [f"{held.next_registers} registers (now {used.registers})"] if held.next_registers else []
    steps += [f"{held.next_shared:,} bytes of shared memory (now {used.shared_bytes:,})"] if held.next_shared else []
    advice = f"One more block fits at {' and '.join(steps)}."
    if near:
        advice += f" Try `waves_per_eu={held.waves_by_registers + 1}`."
    message = (
        f"{held.warps} of {held.most_warps} warps are resident per {held.unit}, limited by {' and '.join(held.limits)}."
    )
    grid = facts.use.example and facts.use.example.call.grid
    small = grid and math.prod(grid) <= held.blocks * _FEWEST_UNITS
    harmless = matrix or small or facts.tuned or held.fraction >= 0.25
    yield Finding("low-occupancy", "info" if harmless else "warning", message, advice)


def narrow_access(facts: VariantFacts) -> Iterator[Finding]:
    narrow = facts.code.virtual.narrow if facts.code.virtual else {}
    by_line: dict[tuple[int, str], list[Access]] = defaultdict(list)
    for access in facts.code.accesses:
        if access.roots and not access.scalar:
            by_line[access.location, access.action].append(access)
    for pattern, least, cause, advice in (
        (Pattern.STRIDED, 4, "neighbouring elements are a stride apart",
         "Make the fastest-changing index the one with stride 1, or pass a contiguous tensor."),
        (Pattern.CONTIGUOUS, 8, "the compiler cannot prove the addresses or the mask aligned",
         "Keep pointers 16-byte aligned and sizes and strides multiples of 16, or promise it with `tl.multiple_of`."),
    ):  # fmt: skip
        keys = [
            key for key, group in by_line.items()
            if key[0] and narrow.get(key, (0, 0))[0] >= least * len(group)
            and all(one.pattern == pattern and (one.in_loop or pattern == Pattern.STRIDED) for one in group)
        ]  # fmt: skip
        if keys:
            slow = [access for key in keys for access in by_line[key]]
            count, width = sum(narrow[key][0] for key in keys), min(narrow[key][1] for key in keys)
            hot = any(access.in_loop for access in slow)
            message = (
                f"{count} accesses to {_names(slow)}{' in a loop' * hot} move {width} bytes each, not 16: {cause}."
            )
            severity: Severity = "warning" if hot and (pattern == Pattern.STRIDED or width <= 2) else "info"
            yield Finding("narrow-access", severity, message, advice, places=_places(facts, (key[0] for key in keys)))


def global_not_buffer(facts: VariantFacts) -> Iterator[Finding]:
    left = [access for access in facts.code.stayed_global if access.roots]
    if not is_amd(facts.variant.target) or not left:
        return
    small = {leaf.name for leaf in facts.variant.leaves if "tt.pointer_range" in dict(leaf.attributes)}
    large = [access for access in left if not access.roots & small]
    message = (
        f"{len(left)} of {len(facts.code.accesses)} memory operations stayed global rather than buffer operations: "
    )
    severity: Severity = "warning"
    if not small and all(access.route != "buffer" for access in facts.code.accesses):
        message += "no pointer was marked as lying in a storage under 2 GiB."
        advice, severity = "Check that `AMDGCN_USE_BUFFER_OPS` is not 0 and that the storages are under 2 GiB.", "info"
    elif large:
        message += f"the storage of {_names(large)} is not known to be under 2 GiB."
        advice = "Pass a tensor with a smaller storage (a slice keeps its parent's), and use 32-bit offsets."
    else:
        wide = any(access.wide for access in left)
        message += f"the offsets into {_names(left)} are {'64-bit' if wide else 'not provably non-negative'}."
        advice = "Use 32-bit offsets, and state with `tl.assume` that they are not negative."
    yield Finding("global-not-buffer", severity, message, advice, places=_places(facts, (a.location for a in left)))


def convert_in_loop(facts: VariantFacts) -> Iterator[Finding]:
    costly = [one for one in facts.code.conversions if one.in_loop and not one.for_matrix and one.elements >= 1024]
    if costly:
        largest = max(costly, key=lambda one: one.elements)
        message = (f"{len(costly)} layout conversion{'s' * (len(costly) > 1)} in a loop; the largest moves "
                   f"{largest.elements:,} elements from `{largest.source}` to `{largest.result}`.")  # fmt: skip
        advice = (
            "Give the loop's loads and stores the same contiguous dimension, or move the transpose out of the loop."
        )
        severity: Severity = "warning" if largest.elements >= 4096 else "info"
        yield Finding("convert-in-loop", severity, message, advice, places=_places(facts, (c.location for c in costly)))


def offset_overflow(facts: VariantFacts) -> Iterator[Finding]:
    for name, tensor in facts.use.largest.items():
        own = [access for access in facts.code.accesses if name in access.roots and access.route != "descriptor"]
        if tensor.span > 1 << 31 and (risky := [access for access in own if not access.wide]):
            message = f"`{name}` spans {tensor.span:,} elements, but its offsets are 32-bit and wrap at 2,147,483,648."
            advice = "Widen the index before it is multiplied: `tl.program_id(0).to(tl.int64)`."
            yield Finding(
                "offset-overflow", "warning", message, advice, places=_places(facts, (a.location for a in risky))
            )


def non_finite(facts: VariantFacts) -> Iterator[Finding]:
    for path, launch in facts.use.non_finite.items():
        if facts.code.reads(path) and not facts.variant.dry:  # in a dry run no kernel fills the next one's inputs
            data = (launch.data or {})[path]
            counted = [f"{count:,} {kind}" for count, kind in ((data.nans, "NaN"), (data.infs, "Inf")) if count]
            held = " and ".join(counted) or ("Inf" if data.nans == 0 else "NaN")
            loads = (a.location for a in facts.code.accesses if a.action != "store" and path in a.roots)
            yield Finding(
                "non-finite",
                "info" if data.nans == 0 else "warning",  # masks hold infinities on purpose
                f"`{path}` held {held} values before launch {launch.number}.",
                "Look at what wrote this tensor: the values were there before this kernel ran.",
                places=_places(facts, loads),
            )


def ended(kernel: KernelFacts) -> Iterator[Finding]:
    for ending in kernel.kernel.endings:
        who = "" if ending.rank is None else f" of rank {ending.rank}"
        first = ending.message.strip().partition("\n")[0]
        message = f"{clip(first)} This kernel was the last launch{who}."
        advice = "Run the reproducer. An earlier launch may be at fault: `CUDA_LAUNCH_BLOCKING=1` tells."
        detail = "\n".join(["Last launches, latest at the end:", *ending.last_launches, "", ending.traceback]).strip()
        yield Finding(
            "failed", "error" if ending.certain else "warning", message, advice, ending.variant, detail=detail
        )


def recompiles(kernel: KernelFacts) -> Iterator[Finding]:
    """An argument is blamed for the variants that differ in nothing else."""
    plain = [facts for facts in kernel.variants if facts.role != "trial"]
    tuned = {name for tuning in kernel.tunings for trial in tuning.trials for name in trial.config}
    for name in kernel.varying:
        if name in tuned or not all(isinstance(facts.traits.get(name), Parameter) for facts in plain):
            continue
        by_state = {facts.traits[name]: facts for facts in reversed(plain)}
        kinds = {state.type for state in by_state if isinstance(state, Parameter)} - {"constexpr"}
        if len(by_state) < 3 or len(kinds) > 1 or (all(facts.tuned for facts in plain) and not kernel.tunings):
            continue
        group = sorted(by_state.values(), key=plain.index)
        if not kinds and any(differing(group[0].traits, facts.traits) == ["target"] for facts in group):
            continue
        times = [facts.variant.compile_ms for facts in group[1:]]
        lost = f", costing {sum(filter(None, times)) / 1000:.2f} s" if any(times) else ""
        states = "; ".join(label(facts.traits[name]) for facts in group[:6]) + "; …" * (len(group) > 6)
        advice = (
            f'Add `do_not_specialize=["{name}"]`.'
            if kinds
            else f"Pass `{name}` at run time, or round it to a few sizes."
        )
        message = f"`{name}` caused {len(group)} compilations ({states}){lost}."
        yield Finding("recompiles", "warning" if len(group) >= 5 else "info", message, advice)


def rank_divergence(kernel: KernelFacts) -> Iterator[Finding]:
    launched: dict[int, dict[str, VariantFacts]] = defaultdict(dict)
    for facts in kernel.variants:
        for rank in facts.use.ranks if kernel.usage.real.count else facts.variant.ranks:
            launched[rank][repr(facts.traits)] = facts
    camps: dict[frozenset[str], list[int]] = defaultdict(list)
    for rank, variants in sorted(launched.items()):
        camps[frozenset(variants)].append(rank)
    if len(camps) < 2:
        return
    common, odd = (launched[ranks[0]] for ranks in sorted(camps.values(), key=len, reverse=True)[:2])
    pairs = [
        (a, b)
        for a in common.values()
        for b in odd.values()
        if not (repr(a.traits) in odd and repr(b.traits) in common)
    ]
    usual, other = min(pairs, key=lambda pair: len(differing(pair[0].traits, pair[1].traits)))
    changes = [
        f"{name} {label(usual.traits[name])} or {label(other.traits[name])}"
        for name in differing(usual.traits, other.traits)
    ]
    groups = " | ".join(", ".join(map(str, ranks[:8])) + ", …" * (len(ranks) > 8) for ranks in list(camps.values())[:6])
    yield Finding(
        "rank-divergence",
        "warning",
        f"Ranks used different variants (groups: {groups}): {clip('; '.join(changes))}.",
        "Pin one config for all ranks if they must agree in speed or bit for bit.",
        other.variant.hash,
    )


VARIANT_RULES: tuple[Callable[[VariantFacts], Iterator[Finding]], ...] = (
    failed, shared_memory_limit, spills, offset_overflow, non_finite, global_not_buffer, narrow_access, convert_in_loop,
    low_occupancy,
)  # fmt: skip
KERNEL_RULES: tuple[Callable[[KernelFacts], Iterator[Finding]], ...] = (ended, rank_divergence, recompiles)
