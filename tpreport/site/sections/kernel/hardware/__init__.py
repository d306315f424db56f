"""What each variant asks of the GPU."""

from markupsafe import Markup
from msgspec import Struct

from tpreport.analysis.facts import VariantFacts
from tpreport.model import Variant
from tpreport.model.stages import stage_title
from tpreport.model.values import clip
from tpreport.site.context import KernelPage
from tpreport.site.markdown import code_spans
from tpreport.site.sections.cells import Meter, meter
from tpreport.site.sections.kernel.hardware.buffers import BufferOperations, buffer_operations
from tpreport.site.sections.kernel.hardware.instructions import InstructionTable, instruction_tables
from tpreport.site.sections.kernel.hardware.loops import ConversionRow, Loop, conversion_rows, loops
from tpreport.site.sections.kernel.hardware.resources import ResourceUse, resource_use
from tpreport.site.sections.text import LONGEST_LABEL
from tpreport.wording import duration

MOST_REASONS = 4


class StageTime(Struct):
    stage: str
    time: str
    share: Meter


class VariantHardware(Struct, kw_only=True):
    id: str
    title: str
    why: Markup
    open: bool
    resources: ResourceUse
    buffers: BufferOperations | None
    instructions: list[InstructionTable]
    compile_times: list[StageTime]
    loops: list[Loop]
    conversions: list[ConversionRow]


class Hardware(Struct):
    variants: list[VariantHardware]  # the most launched first


def build(page: KernelPage) -> Hardware | None:
    if not page.kernel.variants:
        return None
    lead = page.lead
    ordered = sorted(page.kernel.variants, key=lambda facts: -facts.use.real)
    return Hardware([_variant(facts, is_lead=facts is lead) for facts in ordered])


def _variant(facts: VariantFacts, *, is_lead: bool) -> VariantHardware:
    variant = facts.variant
    title = f"{variant.id} on {clip(variant.target or 'an unknown target')}"
    if facts.role == "trial":
        title += " (trial)"
    return VariantHardware(
        id=variant.id,
        title=title,
        why=code_spans("; ".join(facts.reasons[:MOST_REASONS])),
        open=is_lead,
        resources=resource_use(facts),
        buffers=buffer_operations(facts),
        instructions=instruction_tables(facts),
        compile_times=_compile_times(variant),
        loops=loops(facts),
        conversions=conversion_rows(facts),
    )


def _compile_times(variant: Variant) -> list[StageTime]:
    total = variant.compile_ms
    if not total:
        return []
    return [
        StageTime(clip(stage_title(stage), LONGEST_LABEL), duration(ms), meter(ms / total))
        for stage, ms in variant.times.items()
    ]
