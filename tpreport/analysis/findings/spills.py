"""Registers that did not fit, and went to memory."""

from collections import Counter
from collections.abc import Iterator

from tpreport.analysis import knobs
from tpreport.analysis.declarations import is_generated
from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule, places_of

_HARMLESS = 32  # bytes per thread, or instructions where the size is unknown
_MOST_PLACES = 3


def check(facts: VariantFacts) -> Iterator[Finding]:
    used = facts.code.resources
    if not used.spills:
        return
    everywhere, in_loops = _scratch_accesses(facts)
    if used.spill_bytes:
        what = f"{used.vgpr_spills:,} VGPRs" if used.vgpr_spills else "registers"
        message = f"Spills {what} to {used.spill_bytes:,} bytes per thread, with {used.registers} registers in use."
    else:
        message = f"Spills registers: the SASS has {everywhere.total():,} `STL` and `LDL` instructions."
    if cap := knobs.register_cap(facts):
        message += f" `{cap.option}` = {cap.value} holds it below the {cap.without} that it could have."
    generated = is_generated(facts.variant)
    harmless = generated or (used.spill_bytes or everywhere.total()) <= _HARMLESS
    costliest = [location for location, _ in in_loops.most_common() + everywhere.most_common()]
    yield Finding(
        RULE.name,
        "info" if harmless else "warning",
        message,
        knobs.GENERATED if generated else _advice(facts, cap),
        places=places_of(facts, costliest)[:_MOST_PLACES],
    )


def _advice(facts: VariantFacts, cap: knobs.RegisterCap | None) -> str:
    if cap and knobs.registers_wanted(facts) <= cap.without:
        return f"Remove `{cap.option}`."
    hold_less = knobs.any_of(knobs.more_warps(facts), knobs.smaller_register_tiles(facts))
    if cap:
        return f"Remove `{cap.option}`. It may then still spill. {hold_less}"
    return hold_less


def _scratch_accesses(facts: VariantFacts) -> tuple[Counter[int], Counter[int]]:
    """By location: all, and those in loops. PTX comes before register allocation, so it shows no spills."""
    machine = facts.code.machine
    if machine is None or machine.language == "ptx":
        return Counter(), Counter()
    return Counter(machine.scratch), Counter(machine.scratch_in_loops)


RULE = Rule("spills", check_variant=check, explains_losing=True)
