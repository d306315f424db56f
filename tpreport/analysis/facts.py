"""A kernel with everything known about it: the input of the findings, the page and the comparison."""

from functools import cached_property
from typing import Literal

from msgspec import Struct

from tpreport.analysis import autotune, specialisation
from tpreport.analysis.code import Code
from tpreport.analysis.estimates import Estimate, estimate
from tpreport.analysis.usage import Usage, VariantUse
from tpreport.model import Kernel, Place, Tuning, Variant

# The errors after which Triton's autotuner tries the next config. Any other ends the program.
_SURVIVABLE = ("OutOfResources", "CompileTimeAssertionFailure", "PTXASError")


class VariantFacts(Struct, dict=True):
    variant: Variant
    code: Code
    use: VariantUse
    traits: specialisation.Traits
    tuned: bool
    role: Literal["launched", "trial", "compiled"]  # a trial is a config that never won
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
    def _lines(self) -> dict[Place, str]:
        return {
            Place(source.file, number): text.strip()
            for source in self.code.sources
            for number, text in enumerate(source.text.split("\n"), source.line)
        }

    def place(self, location: int) -> Place | None:
        """The innermost frame whose source is at hand: a user's line rather than one of Triton's library."""
        chain = self.code.chains[location]
        return next((place for place in chain if place in self._lines), chain[-1] if chain else None)

    def text(self, place: Place | None) -> str:
        return self._lines.get(place, "") if place else ""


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

    @property
    def varying(self) -> list[str]:
        """The traits that tell the variants apart."""
        names = dict.fromkeys(name for facts in self.variants for name in facts.traits)
        return [
            name for name in names if len({facts.traits[name] for facts in self.variants if name in facts.traits}) > 1
        ]


def kernel_facts(kernel: Kernel, usage: Usage, codes: dict[str, Code]) -> KernelFacts:
    traits = {variant.hash: specialisation.traits(variant) for variant in kernel.variants}
    tunings = autotune.tunings(kernel, usage, traits)
    tried = {trial.variant for tuning in tunings for trial in tuning.trials}
    variants = []
    for variant in kernel.variants:
        use = usage.variants.get(variant.hash, VariantUse())
        decorators = variant.definitions[0].decorators if variant.definitions else ""
        # Inductor compiles its configs ahead, and skips the trials when it remembers the winner.
        candidate = "triton_heuristics." in decorators and len(kernel.variants) > 1
        trialled = variant.trial or use.trials > 0 or variant.hash in tried
        tuned = trialled or candidate
        lost = (variant.trial and variant.error.type in _SURVIVABLE if variant.error else trialled) or (
            candidate and usage.real.count > 0
        )
        role = "launched" if use.real else "trial" if lost else "compiled"
        variants.append(VariantFacts(variant, codes[variant.hash], use, traits[variant.hash], tuned, role))  # type: ignore[arg-type]
    for facts, reasons in zip(variants, specialisation.reasons(list(traits.values()), [v.tuned for v in variants])):
        facts.reasons = reasons
    return KernelFacts(kernel, usage, variants, tunings)
