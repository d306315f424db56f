"""Rules that turn facts into advice.

To add one, write a file here with a `RULE`, list it below, and explain it in templates/findings/NAME.md.
"""

from msgspec import structs

from tpreport.analysis.facts import KernelFacts, VariantFacts
from tpreport.analysis.findings import (
    convert_in_loop,
    failed,
    global_not_buffer,
    gpu_fault,
    low_occupancy,
    narrow_access,
    no_allocator,
    non_finite,
    offset_overflow,
    process_ended,
    rank_divergence,
    recompiles,
    retuning,
    shared_memory_limit,
    spills,
    tensor_memory_limit,
)
from tpreport.analysis.findings.rule import SEVERITIES, Finding, Rule, Severity
from tpreport.model import Run

__all__ = ["RULES", "RULE_NAMES", "SEVERITIES", "Finding", "Rule", "Severity", "findings", "run_findings"]

# Findings of one severity are shown in this order: those of the kernel, then those of each variant.
RULES = [
    gpu_fault.RULE,
    process_ended.RULE,
    failed.RULE,
    no_allocator.RULE,
    rank_divergence.RULE,
    recompiles.RULE,
    retuning.RULE,
    shared_memory_limit.RULE,
    tensor_memory_limit.RULE,
    spills.RULE,
    offset_overflow.RULE,
    non_finite.RULE,
    global_not_buffer.RULE,
    narrow_access.RULE,
    convert_in_loop.RULE,
    low_occupancy.RULE,
]
RULE_NAMES = [rule.name for rule in RULES]


def findings(kernel: KernelFacts) -> list[Finding]:
    """The most severe first."""
    found: list[Finding] = []
    for rule in RULES:
        if rule.check_kernel:
            found += rule.check_kernel(kernel)
    for facts in kernel.variants:
        found += _variant_findings(facts)
    return _most_severe_first(found)


def run_findings(run: Run) -> list[Finding]:
    """Those that belong to no one kernel, the most severe first."""
    found: list[Finding] = []
    for rule in RULES:
        if rule.check_run:
            found += rule.check_run(run)
    return _most_severe_first(found)


def _most_severe_first(found: list[Finding]) -> list[Finding]:
    return sorted(found, key=lambda finding: SEVERITIES.index(finding.severity))


def _variant_findings(facts: VariantFacts) -> list[Finding]:
    """The autotuner has dealt with a losing config, so only what explains the loss is said of it."""
    error = facts.variant.error
    crashed = error is not None and error.type == "crash"  # no tuner gets over that
    lost = facts.role == "trial" and not crashed
    found = []
    for rule in RULES:
        if not rule.check_variant or (lost and not rule.explains_losing):
            continue
        for finding in rule.check_variant(facts):
            if lost:
                finding = structs.replace(finding, severity="info", message=f"Autotune trial only: {finding.message}")
            found.append(structs.replace(finding, variant=facts.variant.hash))
    return found
