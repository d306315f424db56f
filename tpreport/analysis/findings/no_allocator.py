"""A launch that needed scratch memory, in a thread that had set no allocator."""

from collections.abc import Iterator

from tpreport.analysis.causes import hit_by
from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule

_ADVICE = (
    "Before the launch, and in the thread that makes it, call "
    '`triton.set_allocator(lambda size, alignment, stream: torch.empty(size, dtype=torch.int8, device="cuda"))`.'
)


def check_variant(facts: VariantFacts) -> Iterator[Finding]:
    error = facts.variant.error
    if not error or not error.lacks_allocator:
        return
    message = f"Needs scratch memory, but no allocator was set, so a GPU refuses the launch.{hit_by(error)}"
    places = tuple(facts.lines_with("make_tensor_descriptor("))
    yield Finding(RULE.name, "error", message, _ADVICE, places=places, detail=error.traceback)


RULE = Rule("no-allocator", check_variant)
