"""A kernel with everything known about it: the input of the findings, the page and the comparison."""

from collections import defaultdict
from functools import cached_property
from typing import Literal

from msgspec import Struct

from tpreport.analysis import autotune, rejections, specialisation
from tpreport.analysis.code import Code
from tpreport.analysis.declarations import is_inductors
from tpreport.analysis.estimates import Estimate, estimate
from tpreport.analysis.usage import Usage, VariantUse
from tpreport.ir.locations import Chain
from tpreport.model import Kernel, Place, Tuning, Variant

type Role = Literal["launched", "trial", "compiled"]  # a trial is a config that never won


class VariantFacts(Struct, dict=True):
    variant: Variant
    code: Code
    use: VariantUse
    traits: specialisation.Traits
    tuned: bool
    role: Role
    reasons: list[str] = []

    @property
    def estimate(self) -> Estimate | None:
        return estimate(self.code.costs, self.use.example.call) if self.use.example else None

    @property
    def has_script(self) -> bool:
        """Whether a report carries this variant's script."""
        variant = self.variant
        has_code = variant.definitions or variant.packed.keys() & {"ttir", "ttgir"}
        return bool(variant.target and has_code and (self.role != "trial" or variant.error))

    @cached_property
    def lines(self) -> dict[Place, str]:
        """Every line of Python that is at hand."""
        return {
            Place(source.file, number): text.strip()
            for source in self.code.sources
            for number, text in enumerate(source.text.split("\n"), source.line)
        }

    def place(self, location: int) -> Place | None:
        return self.place_in(self.code.chains[location])

    def place_in(self, chain: Chain) -> Place | None:
        """The innermost frame whose source is at hand: a user's line rather than one of Triton's library."""
        for place in chain:
            if place in self.lines:
                return place
        return chain[-1] if chain else None

    def lines_with(self, code: str) -> list[Place]:
        return [place for place, text in self.lines.items() if code in text]

    def text(self, place: Place | None) -> str:
        return self.lines.get(place, "") if place else ""


class KernelFacts(Struct, dict=True):
    kernel: Kernel
    usage: Usage
    variants: list[VariantFacts]
    tunings: list[Tuning]

    @cached_property
    def by_hash(self) -> dict[str, VariantFacts]:
        return {facts.variant.hash: facts for facts in self.variants}

    @property
    def used(self) -> list[VariantFacts]:
        """The variants that speak for the kernel: losing autotune configs do only if there are no others."""
        return [facts for facts in self.variants if facts.role != "trial"] or self.variants

    @cached_property
    def varying(self) -> list[str]:
        """The traits that tell the variants apart."""
        states: dict[str, set[specialisation.Trait]] = defaultdict(set)
        for facts in self.variants:
            for name, trait in facts.traits.items():
                states[name].add(trait)
        return [name for name, seen in states.items() if len(seen) > 1]


def kernel_facts(kernel: Kernel, usage: Usage, codes: dict[str, Code]) -> KernelFacts:
    traits = {variant.hash: specialisation.traits(variant) for variant in kernel.variants}
    tunings = autotune.tunings(kernel, usage, traits)
    tried = {trial.variant for tuning in tunings for trial in tuning.trials}
    rejected = rejections.rejected(kernel, usage)
    variants = []
    for variant in kernel.variants:
        use = usage.variants.get(variant.hash, VariantUse())
        trialled = variant.trial or use.trials > 0 or variant.hash in tried
        candidate = _is_inductor_candidate(kernel, variant)
        if variant.error:
            lost = variant.hash in rejected
        else:
            passed_over = candidate and usage.real.count > 0
            lost = trialled or passed_over or rejections.is_only_for_timing(variant)
        role: Role
        if use.real:
            role = "launched"
        elif lost:
            role = "trial"
        else:
            role = "compiled"
        tuned = trialled or candidate or lost
        variants.append(VariantFacts(variant, codes[variant.hash], use, traits[variant.hash], tuned, role))
    all_reasons = specialisation.reasons(list(traits.values()), [facts.tuned for facts in variants])
    for facts, reasons in zip(variants, all_reasons):
        facts.reasons = reasons
    return KernelFacts(kernel, usage, variants, tunings)


def _is_inductor_candidate(kernel: Kernel, variant: Variant) -> bool:
    """Inductor compiles its configs ahead, and skips the trials when it remembers the winner."""
    return len(kernel.variants) > 1 and is_inductors(variant)
