"""Rules that turn facts into advice.

To add one, write a file here with a `RULE`, list it below, and explain it in templates/findings/NAME.md.
"""

from msgspec import structs

from tpreport.analysis.facts import KernelFacts, VariantFacts
from tpreport.analysis.findings import (
    convert_in_loop,
    failed,
    global_not_buffer,
    low_occupancy,
    narrow_access,
    non_finite,
    offset_overflow,
    rank_divergence,
    recompiles,
    shared_memory_limit,
    spills,
)
from tpreport.analysis.findings.rule import SEVERITIES, Finding, Rule, Severity
from tpreport.analysis.findings.shared_memory_limit import shared_limit

__all__ = ["RULES", "RULE_NAMES", "SEVERITIES", "Finding", "Rule", "Severity", "findings", "shared_limit"]

# Findings of one severity are shown in this order: those of the kernel, then those of each variant.
RULES = [
    failed.RULE,
    rank_divergence.RULE,
    recompiles.RULE,
    shared_memory_limit.RULE,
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
    return sorted(found, key=lambda finding: SEVERITIES.index(finding.severity))


def _variant_findings(facts: VariantFacts) -> list[Finding]:
    """The autotuner has dealt with a losing config, so only what explains the loss is said of it."""
    lost = facts.role == "trial"
    found = []
    for rule in RULES:
        if not rule.check_variant or (lost and not rule.explains_losing):
            continue
        for finding in rule.check_variant(facts):
            if lost:
                finding = structs.replace(finding, severity="info", message=f"Autotune trial only: {finding.message}")
            found.append(structs.replace(finding, variant=facts.variant.hash))
    return found
