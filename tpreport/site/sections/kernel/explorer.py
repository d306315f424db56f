"""The controls of the code explorer, and the Python source that it shows. Its script loads the stages."""

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup
from msgspec import Struct, to_builtins

from tpreport.analysis.facts import VariantFacts
from tpreport.model import Source
from tpreport.site.context import KernelPage
from tpreport.site.markdown import without_code_spans
from tpreport.site.sections.text import shorten
from tpreport.site.stage_data import data_path

LONGEST_REASON = 48


class VariantData(Struct):
    """What the explorer's script needs to open a variant."""

    id: str
    data: str  # the file with its stages
    sources: list[int]  # positions among the page's listings


class Choice(Struct):
    id: str
    text: str


class Explorer(Struct):
    variants_json: Markup  # safe between single quotes
    lead: str
    choices: list[Choice]
    can_diff: bool
    sources: list[Source]


def build(page: KernelPage) -> Explorer | None:
    variants = page.kernel.variants
    if not variants:
        return None
    sources = list(dict.fromkeys(source for facts in variants for source in facts.code.sources))
    positions = {source: position for position, source in enumerate(sources)}
    data = [
        VariantData(facts.variant.id, data_path(facts.variant), [positions[source] for source in facts.code.sources])
        for facts in variants
    ]
    return Explorer(
        variants_json=htmlsafe_json_dumps(to_builtins(data, order="sorted")),
        lead=page.lead.variant.id,
        choices=list(map(_choice, variants)),
        can_diff=len(variants) > 1,
        sources=sources,
    )


def _choice(facts: VariantFacts) -> Choice:
    name = f"{facts.variant.id} (trial)" if facts.role == "trial" else facts.variant.id
    why = shorten(without_code_spans("; ".join(facts.reasons)), LONGEST_REASON)
    return Choice(facts.variant.id, f"{name} · {why}")
