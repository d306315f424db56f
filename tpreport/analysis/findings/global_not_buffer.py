"""On AMD, block accesses that did not become buffer operations."""

from collections.abc import Iterator

from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule, Severity, argument_names, places_of
from tpreport.hardware import is_amd


def check(facts: VariantFacts) -> Iterator[Finding]:
    if not is_amd(facts.variant.target):
        return
    accesses = facts.code.accesses
    stayed = [access for access in facts.code.stayed_global if access.roots]
    if not stayed:
        return
    small_storages = {leaf.name for leaf in facts.variant.leaves if "tt.pointer_range" in dict(leaf.attributes)}
    into_large = [access for access in stayed if access.roots.isdisjoint(small_storages)]
    severity: Severity = "warning"
    if not small_storages and all(access.route != "buffer" for access in accesses):
        severity = "info"
        cause = "no pointer was marked as lying in a storage under 2 GiB"
        advice = "Check that `AMDGCN_USE_BUFFER_OPS` is not 0 and that the storages are under 2 GiB."
    elif into_large:
        cause = f"the storage of {argument_names(into_large)} is not known to be under 2 GiB"
        advice = "Pass a tensor with a smaller storage (a slice keeps its parent's), and use 32-bit offsets."
    else:
        fault = "64-bit" if any(access.wide for access in stayed) else "not provably non-negative"
        cause = f"the offsets into {argument_names(stayed)} are {fault}"
        advice = "Use 32-bit offsets, and state with `tl.assume` that they are not negative."
    message = (
        f"{len(stayed)} of {len(accesses)} memory operations stayed global rather than buffer operations: {cause}."
    )
    places = places_of(facts, (access.location for access in stayed))
    yield Finding(RULE.name, severity, message, advice, places=places)


RULE = Rule("global-not-buffer", check_variant=check)
