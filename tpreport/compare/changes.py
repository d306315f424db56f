"""The changes in findings, launches and source between matched kernels."""

from collections import Counter

from tpreport import parallel
from tpreport.analysis.changes import Change, KernelChange
from tpreport.analysis.facts import KernelFacts
from tpreport.analysis.findings import findings
from tpreport.analysis.survey import Survey
from tpreport.compare.matching import Pair, match_kernels, match_variants
from tpreport.compare.texts import source_diff
from tpreport.compare.variants import variant_change


def compare(old: Survey, new: Survey) -> list[KernelChange]:
    """Only the kernels that changed, regressions first."""
    changes = filter(None, parallel.spread(_kernel_change, match_kernels(old, new)))
    return sorted(changes, key=lambda change: not change.regressions)


def _kernel_change(pair: Pair[KernelFacts]) -> KernelChange | None:
    old, new = pair
    if new is None:
        return KernelChange("removed", old.kernel.name, None) if old else None
    changes = _finding_changes(old, new)
    if old is None:
        return KernelChange("added", new.kernel.name, new.kernel.slug, changes)
    if old.usage.real.count != new.usage.real.count:  # the number of autotune trials depends on timing
        changes.append(Change("launches", f"{old.usage.real.count:,}", f"{new.usage.real.count:,}"))
    variants = list(filter(None, map(variant_change, match_variants(old, new))))
    source = source_diff(old.kernel, new.kernel)
    if changes or variants or source:
        return KernelChange("changed", new.kernel.name, new.kernel.slug, changes, source, variants)
    return None


def _finding_changes(old: KernelFacts | None, new: KernelFacts) -> list[Change]:
    before: Counter[str] = _finding_counts(old) if old else Counter()
    after = _finding_counts(new)
    return [
        Change(kind, str(before[kind]), str(after[kind]), regression=after[kind] > before[kind])
        for kind in before | after
        if before[kind] != after[kind]
    ]


def _finding_counts(kernel: KernelFacts) -> Counter[str]:
    return Counter(f"{finding.rule} {finding.severity}s" for finding in findings(kernel) if finding.severity != "info")
