"""Registers that did not fit, and went to memory."""

from collections import Counter
from collections.abc import Iterator

from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule, places_of

_HARMLESS = 32  # bytes per thread, or instructions where the size is unknown
_BUSIEST_LOCATIONS = 8
_MOST_PLACES = 3


def check(facts: VariantFacts) -> Iterator[Finding]:
    used = facts.code.resources
    if not used.spills:
        return
    scratch = _scratch_accesses(facts)
    if used.spill_bytes:
        what = f"{used.vgpr_spills:,} VGPRs" if used.vgpr_spills else "registers"
        message = f"Spills {what} to {used.spill_bytes:,} bytes per thread, with {used.registers} registers in use."
    else:
        message = f"Spills registers: the SASS has {scratch.total():,} `STL` and `LDL` instructions."
    amount = used.spill_bytes or scratch.total()
    busiest = [location for location, _ in scratch.most_common(_BUSIEST_LOCATIONS)]
    yield Finding(
        RULE.name,
        "warning" if amount > _HARMLESS else "info",
        message,
        f"Use smaller blocks, or more warps than {used.num_warps} so that each thread holds less.",
        places=places_of(facts, busiest)[:_MOST_PLACES],
    )


def _scratch_accesses(facts: VariantFacts) -> Counter[int]:
    """By location. PTX comes before register allocation, so it shows no spills."""
    machine = facts.code.machine
    if machine is None or machine.language == "ptx":
        return Counter()
    return Counter(machine.scratch)


RULE = Rule("spills", check_variant=check, explains_losing=True)
