"""The changes in findings, launches and source between matched kernels."""

from tpreport import parallel
from tpreport.analysis.changes import WHOLE_RUN, Change, KernelChange
from tpreport.analysis.facts import KernelFacts
from tpreport.analysis.survey import Survey
from tpreport.compare.findings import kernel_finding_changes, run_finding_changes
from tpreport.compare.matching import Pair, match_kernels, match_variants
from tpreport.compare.texts import source_diff
from tpreport.compare.variants import variant_changes
from tpreport.compare.winners import winner_changes


def compare(old: Survey, new: Survey) -> list[KernelChange]:
    """Only the kernels that changed, and the run if its own findings did. Regressions come first."""
    changes = []
    if of_run := run_finding_changes(old.run, new.run):
        changes.append(KernelChange("changed", WHOLE_RUN, None, of_run))
    changes += filter(None, parallel.spread(_kernel_change, match_kernels(old, new)))
    return sorted(changes, key=lambda change: not change.regressions)


def _kernel_change(pair: Pair[KernelFacts]) -> KernelChange | None:
    old, new = pair
    if new is None:
        return KernelChange("removed", old.kernel.name, None) if old else None
    changes = kernel_finding_changes(old, new)
    if old is None:
        return KernelChange("added", new.kernel.name, new.kernel.slug, changes)
    if old.usage.real.count != new.usage.real.count:  # the number of autotune trials depends on timing
        changes.append(Change("launches", f"{old.usage.real.count:,}", f"{new.usage.real.count:,}"))
    winners = winner_changes(old, new)
    changes += winners.changes
    variants = variant_changes(match_variants(old, new), winners.variants)
    source = source_diff(old.kernel, new.kernel)
    if changes or variants or source:
        return KernelChange("changed", new.kernel.name, new.kernel.slug, changes, source, variants)
    return None
