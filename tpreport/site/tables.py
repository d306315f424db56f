"""Rows of the kernel page that take more arranging than a template should do."""

from collections.abc import Callable, Mapping
from typing import Any

from tpreport.analysis.findings import Finding
from tpreport.analysis.instructions import Profile
from tpreport.analysis.opcodes import Meaning
from tpreport.analysis.specialisation import label
from tpreport.model import Variant
from tpreport.model.values import clip

Rows = list[tuple[str, list[str]]]

_SPACES = {"async": "async copy,", "tma": "TMA", "scratch": "stack or scratch"}


def instruction_rows(profiles: list[Profile]) -> list[Rows]:
    """Groups of rows, with a column for the kernel and one for each loop."""

    def rows(counts: Callable[[Profile], Mapping[Any, int]], name: Callable[[Any], str] = str) -> Rows:
        columns = list(map(counts, profiles))
        return [
            (name(key), [f"{column.get(key, 0):,}" for column in columns]) for key, total in columns[0].items() if total
        ]

    groups = [
        rows(lambda profile: {"all": profile.total} | profile.mix),
        rows(lambda profile: profile.accesses, _access),
        rows(lambda profile: profile.matrix, clip),
        rows(
            lambda profile: {"waits on counters or groups": profile.waits, "of those, for everything": profile.drains}
        ),
    ]
    return list(filter(None, groups))


def _access(meaning: Meaning) -> str:
    width = f" of {meaning.width} B" if meaning.width else ""
    return f"{_SPACES.get(meaning.space, meaning.space)} {meaning.action}{width}"


def grouped(findings: list[Finding]) -> list[tuple[Finding, list[str]]]:
    """Findings that differ only in their variant become one, with the hashes of all."""
    groups: dict[object, tuple[Finding, list[str]]] = {}
    for finding in findings:
        _, hashes = groups.setdefault((finding.rule, finding.message, finding.places), (finding, []))
        hashes += filter(None, [finding.variant])
    return list(groups.values())


def metadata_text(variant: Variant) -> str:
    parameters = [f"{leaf.name}: {label(leaf)}" for leaf in variant.leaves]
    settings = [f"{key}: {value}" for key, value in sorted((variant.metadata | variant.environment).items())]
    return "\n".join(map(clip, [*parameters[:500], "", *settings[:200]]))
