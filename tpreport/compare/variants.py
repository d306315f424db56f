"""The changes in settings, figures and code between matched variants."""

import math
from collections import Counter
from collections.abc import Mapping

from tpreport.analysis.changes import Change, VariantChange
from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.specialisation import differing, label
from tpreport.compare.matching import Pair, unnumbered
from tpreport.compare.texts import ir_diff
from tpreport.model import TensorData
from tpreport.model.values import clip
from tpreport.wording import duration

MOST_LINE_CHANGES = 12
_LONGEST_LINE = 90
_STATISTICS = ("min", "max", "mean", "std", "nans", "infs")

# A compile time is far off if it changes by both of these.
_FAR_MS = 2000
_FAR_FACTOR = 2


def variant_changes(matched: list[Pair[VariantFacts]], winners: list[Pair[VariantFacts]]) -> list[VariantChange]:
    """`winners` pairs an old autotune winner with its successor, which says more than pairing either with itself."""
    changes = []
    for pair in winners:
        if change := variant_change(pair):
            change.winners = True
            changes.append(change)
    old_winners = {old.variant.hash for old, _ in winners if old}
    new_winners = {new.variant.hash for _, new in winners if new}
    for pair in matched:
        covered = _is_winner_or_idle(pair.old, old_winners) and _is_winner_or_idle(pair.new, new_winners)
        if covered and not all(map(_is_idle, pair)):
            continue
        if change := variant_change(pair):
            changes.append(change)
    return changes


def _is_winner_or_idle(facts: VariantFacts | None, winners: set[str]) -> bool:
    return _is_idle(facts) or (facts is not None and facts.variant.hash in winners)


def _is_idle(facts: VariantFacts | None) -> bool:
    return facts is None or facts.role == "trial"


def variant_change(pair: Pair[VariantFacts]) -> VariantChange | None:
    """A warm autotune cache skips the losing configs, so one that only one run has is no change."""
    old, new = pair
    if old and new:
        return _between(old, new)
    if old and old.role != "trial":
        return VariantChange("removed", old.variant.hash, None)
    if new and new.role != "trial":
        return VariantChange("added", None, new.variant.hash)
    return None


def _between(old: VariantFacts, new: VariantFacts) -> VariantChange | None:
    names = differing(old.traits, new.traits)
    settings = [Change(name, label(old.traits[name]), label(new.traits[name])) for name in names]
    changes = _figure_changes(old, new) + _line_changes(old, new) + _statistic_changes(old, new)
    ir = ir_diff(old.variant, new.variant)
    changed = bool(changes or ir) or any(name != "Triton" for name in names)
    changes += _compile_time_changes(old.variant.compile_ms, new.variant.compile_ms, changed)
    if changed or changes:
        return VariantChange("changed", old.variant.hash, new.variant.hash, settings + changes, ir)
    return None


def _compile_time_changes(before: float | None, after: float | None, changed_otherwise: bool) -> list[Change]:
    """It is never twice the same, so alone it counts only when it is far off."""
    if not before or not after:
        return []
    shorter, longer = sorted((before, after))
    far_off = longer - shorter > _FAR_MS and longer >= _FAR_FACTOR * shorter
    if far_off or (changed_otherwise and duration(before) != duration(after)):
        return [Change("compile time", duration(before), duration(after))]
    return []


def _figure_changes(old: VariantFacts, new: VariantFacts) -> list[Change]:
    """A figure that either side lacks is not a change."""
    old_figures = _figures(old)
    changes = []
    for what, after in _figures(new).items():
        before = old_figures[what]
        if before is not None and after is not None and before != after:
            regression = new.role != "trial" and _is_worse(what, before, after)
            changes.append(Change(what, f"{before:,}", f"{after:,}", regression))
    return changes


def _figures(facts: VariantFacts) -> dict[str, int | None]:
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


def _is_worse(what: str, before: int, after: int) -> bool:
    if what == "spill bytes":
        return after > before
    if what == "resident warps":
        return after < before
    return False


def _line_changes(old: VariantFacts, new: VariantFacts) -> list[Change]:
    if not (old.code.virtual and new.code.virtual and old.code.sources and new.code.sources):
        return []
    conversions = _count_changes(
        "layout conversions", _by_line(old, _conversions(old)), _by_line(new, _conversions(new))
    )
    instructions = _count_changes(
        "instructions", _by_line(old, old.code.virtual.by_location), _by_line(new, new.code.virtual.by_location)
    )
    return (conversions + instructions)[:MOST_LINE_CHANGES]


def _conversions(facts: VariantFacts) -> Counter[int]:
    return Counter(conversion.location for conversion in facts.code.conversions)


def _by_line(facts: VariantFacts, by_location: Mapping[int, int]) -> Counter[str]:
    """Lines are known by their text, so moving one changes nothing."""
    counts: Counter[str] = Counter()
    for location, count in by_location.items():
        if text := facts.text(facts.place(location)):
            counts[clip(unnumbered(text), _LONGEST_LINE)] += count
    return counts


def _count_changes(what: str, before: Counter[str], after: Counter[str]) -> list[Change]:
    """The largest first."""
    lines = [line for line in before | after if before[line] != after[line]]
    lines.sort(key=lambda line: abs(before[line] - after[line]), reverse=True)
    return [Change(f"{what} at `{line}`", f"{before[line]:,}", f"{after[line]:,}") for line in lines]


def _statistic_changes(old: VariantFacts, new: VariantFacts) -> list[Change]:
    """Of the tensors that the kernel reads, in each variant's example launch."""
    example = new.use.example
    if new.variant.dry or example is None:
        return []
    old_data, new_data = _example_data(old), _example_data(new)
    changes = []
    for path in old_data:
        if path not in new_data or not new.code.reads(path, example.call):
            continue
        for name in _STATISTICS:
            before, after = getattr(old_data[path], name), getattr(new_data[path], name)
            if before is not None and after is not None and not math.isclose(before, after, rel_tol=1e-4, abs_tol=1e-8):
                changes.append(Change(f"`{path}` {name}", f"{before:.6g}", f"{after:.6g}"))
    return changes


def _example_data(facts: VariantFacts) -> dict[str, TensorData]:
    example = facts.use.example
    return example.data if example and example.data else {}
