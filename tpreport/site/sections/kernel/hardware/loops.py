"""What the pipeliner made of each loop, and where layouts are converted."""

from msgspec import Struct

from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.pipeline import Pipeline, Step
from tpreport.site.sections.links import Link, SourceLink, location_link, stage_link
from tpreport.wording import plural

MOST_LOOPS = 8
MOST_STEPS = 30  # of each phase
MOST_CONVERSIONS = 30


class StepRow(Struct):
    phase: str  # only in the first row of each
    link: Link
    repeats: str
    place: SourceLink | None


class Loop(Struct):
    link: Link
    place: SourceLink | None
    pipelined: bool
    phases: list[list[StepRow]]


class ConversionRow(Struct):
    link: Link
    in_loop: bool
    elements: str
    place: SourceLink | None


def loops(facts: VariantFacts) -> list[Loop]:
    return [_loop(facts, pipeline) for pipeline in facts.code.pipelines[:MOST_LOOPS]]


def _loop(facts: VariantFacts, pipeline: Pipeline) -> Loop:
    return Loop(
        link=stage_link(facts, "ttgir", pipeline.line, "Loop"),
        place=location_link(facts, pipeline.location),
        pipelined=bool(pipeline.prologue or pipeline.epilogue),
        phases=[
            _phase(facts, "Prologue", pipeline.prologue),
            _phase(facts, "Body", pipeline.body),
            _phase(facts, "Epilogue", pipeline.epilogue),
        ],
    )


def _phase(facts: VariantFacts, name: str, steps: list[Step]) -> list[StepRow]:
    return [
        StepRow(
            phase="" if position else name,
            link=stage_link(facts, "ttgir", step.line, step.what),
            repeats=f" ×{step.count}" if step.count > 1 else "",
            place=location_link(facts, step.location),
        )
        for position, step in enumerate(steps[:MOST_STEPS])
    ]


def conversion_rows(facts: VariantFacts) -> list[ConversionRow]:
    return [
        ConversionRow(
            link=stage_link(facts, "ttgir", conversion.line, f"{conversion.source} → {conversion.result}"),
            in_loop=conversion.in_loop,
            elements=plural(conversion.elements, "element"),
            place=location_link(facts, conversion.location),
        )
        for conversion in facts.code.conversions[:MOST_CONVERSIONS]
    ]
