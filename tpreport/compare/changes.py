"""The changes in figures, code and findings between matched kernels."""

import difflib
import math
from collections import Counter

from tpreport import parallel
from tpreport.analysis.changes import Change, KernelChange, VariantChange
from tpreport.analysis.facts import KernelFacts, VariantFacts
from tpreport.analysis.findings import findings
from tpreport.analysis.specialisation import differing, label
from tpreport.analysis.survey import Survey
from tpreport.compare.matching import match_kernels, match_variants, unnumbered
from tpreport.errors import Malformed
from tpreport.ir.noise import comparable
from tpreport.model import Variant
from tpreport.model.values import clip
from tpreport.wording import duration

MOST_DIFF_LINES = 200
MOST_LINE_CHANGES = 12


def kernel_pairs(old: Survey, new: Survey) -> list[tuple[KernelFacts | None, KernelFacts | None]]:
    return match_kernels(*([survey.facts(kernel) for kernel in survey.run.kernels] for survey in (old, new)))


def compare(old: Survey, new: Survey) -> list[KernelChange]:
    """Only the kernels that changed, regressions first."""
    changes = filter(None, parallel.spread(lambda pair: _kernel_change(*pair), kernel_pairs(old, new)))
    return sorted(changes, key=lambda change: not change.regressions)


def _kernel_change(old: KernelFacts | None, new: KernelFacts | None) -> KernelChange | None:
    if new is None:
        return KernelChange("removed", old.kernel.name, None) if old else None
    before, after = (
        Counter(f"{f.rule} {f.severity}s" for f in findings(one) if f.severity != "info") if one else Counter()
        for one in (old, new)
    )
    changes = [
        Change(rule, str(before[rule]), str(after[rule]), after[rule] > before[rule])
        for rule in before | after
        if before[rule] != after[rule]
    ]
    if old is None:
        return KernelChange("added", new.kernel.name, new.kernel.slug, changes)
    if old.usage.real.count != new.usage.real.count:  # the number of autotune trials depends on timing
        changes.append(Change("launches", f"{old.usage.real.count:,}", f"{new.usage.real.count:,}"))
    variants = list(filter(None, (_variant_change(*pair) for pair in match_variants(old.variants, new.variants))))
    source = (
        _diff(*([(unnumbered(line), line) for line in _source(one)] for one in (old, new)))
        if _source(old) and _source(new)
        else ""
    )
    if changes or variants or source:
        return KernelChange("changed", new.kernel.name, new.kernel.slug, changes, source, variants)
    return None


def _source(kernel: KernelFacts) -> list[str]:
    definitions = {(one.name, one.source): None for variant in kernel.kernel.variants for one in variant.definitions}
    entry = list(definitions)[:1]
    return [line for _, source in entry + sorted(list(definitions)[1:]) for line in source.rstrip().split("\n")]


def _variant_change(old: VariantFacts | None, new: VariantFacts | None) -> VariantChange | None:
    if old is None or new is None:
        one = old or new
        if one is None or one.role == "trial":  # a warm autotune cache skips the losers
            return None
        return (
            VariantChange("removed", one.variant.hash, None) if old else VariantChange("added", None, one.variant.hash)
        )
    settings = [
        Change(name, label(old.traits[name]), label(new.traits[name])) for name in differing(old.traits, new.traits)
    ]
    changes = _figures(old, new) + _lines(old, new) + _statistics(old, new)
    ir = (
        _diff(_ir(old.variant), _ir(new.variant))
        if "ttgir" in old.variant.packed
        and "ttgir" in new.variant.packed
        and not old.variant.packed["ttgir"].recorded_alike(new.variant.packed["ttgir"])
        else ""
    )
    changed = bool(changes or ir or any(setting.what != "Triton" for setting in settings))
    times = old.variant.compile_ms, new.variant.compile_ms
    if times[0] and times[1]:  # never twice the same, so alone it counts only when it is far off
        far = abs(times[1] - times[0]) > 2000 and not 0.5 < times[1] / times[0] < 2
        if far or (changed and duration(times[0]) != duration(times[1])):
            changes.append(Change("compile time", duration(times[0]), duration(times[1])))
    return (
        VariantChange("changed", old.variant.hash, new.variant.hash, settings + changes, ir)
        if changed or changes
        else None
    )


def _figures(old: VariantFacts, new: VariantFacts) -> list[Change]:
    """A figure that either side lacks is not a change. Spills that rise or occupancy that falls are regressions."""

    def figures(facts: VariantFacts) -> dict[str, int | None]:
        used, virtual = facts.code.resources, facts.code.virtual
        return {
            "registers": used.registers,
            "spill bytes": used.spill_bytes,
            "shared bytes": used.shared_bytes,
            "resident warps": used.occupancy.warps if used.occupancy else None,
            "instructions": virtual.whole.total if virtual else None,
            "layout conversions": len(facts.code.conversions) if "ttgir" in facts.code.stages else None,
            "launches": facts.use.real,
        }

    changes = []
    for (what, before), after in zip(figures(old).items(), figures(new).values()):
        if before is not None and after is not None and before != after:
            worse = {"spill bytes": after > before, "resident warps": after < before}.get(what, False)
            changes.append(Change(what, f"{before:,}", f"{after:,}", worse and new.role != "trial"))
    return changes


def _lines(old: VariantFacts, new: VariantFacts) -> list[Change]:
    """Lines are known by their text, so moving one changes nothing."""

    def counts(facts: VariantFacts) -> Counter[str]:
        found: Counter[str] = Counter()
        by_location = facts.code.virtual.by_location if facts.code.virtual else {}
        for what, pairs in (
            ("layout conversions", [(one.location, 1) for one in facts.code.conversions]),
            ("instructions", by_location.items()),
        ):
            for location, count in pairs:
                if text := facts.text(facts.place(location)):
                    found[f"{what} at `{clip(unnumbered(text), 90)}`"] += count
        return found

    if not (old.code.virtual and new.code.virtual and old.code.sources and new.code.sources):
        return []
    before, after = counts(old), counts(new)
    moved = [what for what in before | after if before[what] != after[what]]
    moved.sort(key=lambda what: (what.startswith("instr"), -abs(before[what] - after[what])))
    return [Change(what, f"{before[what]:,}", f"{after[what]:,}") for what in moved[:MOST_LINE_CHANGES]]


def _statistics(old: VariantFacts, new: VariantFacts) -> list[Change]:
    """Of the tensors that the kernel reads, in each variant's example launch."""
    before, after = ((facts.use.example and facts.use.example.data) or {} for facts in (old, new))
    changes = []
    for path in (path for path in before if path in after and new.code.reads(path) and not new.variant.dry):
        for field in ("min", "max", "mean", "std", "nans", "infs"):
            a, b = getattr(before[path], field), getattr(after[path], field)
            if a is not None and b is not None and not math.isclose(a, b, rel_tol=1e-4, abs_tol=1e-8):
                changes.append(Change(f"`{path}` {field}", f"{a:.6g}", f"{b:.6g}"))
    return changes


def _ir(variant: Variant) -> list[tuple[str, str]]:
    try:
        return comparable(
            unnumbered(variant.stage("ttgir")).replace(f"@{unnumbered(variant.name)}(", "@kernel(").split("\n"), "mlir"
        )
    except (KeyError, Malformed):
        return []


def _diff(old: list[tuple[str, str]], new: list[tuple[str, str]]) -> str:
    """A unified diff that compares each line's key and shows its text."""
    keys = [key for key, _ in old], [key for key, _ in new]
    if keys[0] == keys[1] or not old or not new:
        return ""
    lines = []
    for group in difflib.SequenceMatcher(None, *keys).get_grouped_opcodes(1):
        lines.append("@@")
        for tag, old_start, old_end, new_start, new_end in group:
            if tag != "equal":
                lines += [f"-{text}" for _, text in old[old_start:old_end]]
            lines += [f"{' ' if tag == 'equal' else '+'}{text}" for _, text in new[new_start:new_end]]
    rest = [f"… and {len(lines) - MOST_DIFF_LINES:,} more lines"] * (len(lines) > MOST_DIFF_LINES)
    return "\n".join([clip(line, 240) for line in lines[:MOST_DIFF_LINES]] + rest)
