"""The scripts that run a kernel again."""

from markupsafe import Markup
from msgspec import Struct

from tpreport.file_names import base_name
from tpreport.model.values import clip
from tpreport.site.context import KernelPage, Reproducer
from tpreport.site.markdown import code_spans
from tpreport.site.sections.links import Link
from tpreport.site.sections.text import shorten
from tpreport.wording import plural

LONGEST_FILE_NAME = 44


class Entry(Struct):
    variant: str
    download: Link | None = None  # None if there is a problem
    about: str = ""
    notes: list[Markup] = []
    code: str = ""
    problem: Markup = Markup()


class Reproducers(Struct):
    first: Entry | None = None
    bundle_href: str = ""
    others: list[Entry] = []
    other_count: str = ""


def build(page: KernelPage) -> Reproducers | None:
    if not page.kernel.variants:
        return None
    if not page.reproducers:
        return Reproducers()
    first, *others = map(_entry, page.reproducers)
    bundle_href = f"../{page.bundle}" if page.bundle else ""
    return Reproducers(first, bundle_href, others, plural(len(others), "more variant"))


def _entry(reproducer: Reproducer) -> Entry:
    variant, script = reproducer.facts.variant.id, reproducer.script
    if script is None:
        return Entry(variant, problem=code_spans(clip(reproducer.problem)))
    launch = reproducer.facts.use.example
    about = f"Launch {launch.number}" if launch else f"Variant {variant}"
    if script.origin:
        about += f"; data: {clip(script.origin)}"
    return Entry(
        variant,
        download=Link(shorten(base_name(reproducer.path), LONGEST_FILE_NAME), f"../{reproducer.path}"),
        about=about,
        notes=[code_spans(clip(note)) for note in script.notes],
        code=reproducer.text,
    )
