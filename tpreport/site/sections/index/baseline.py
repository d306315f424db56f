"""The kernels that differ from the baseline."""

from markupsafe import Markup
from msgspec import Struct

from tpreport.analysis.changes import KernelChange
from tpreport.model.values import clip
from tpreport.site.context import IndexPage
from tpreport.site.markdown import code_spans
from tpreport.site.sections.cells import Tag

MOST_REGRESSIONS = 4


class Regression(Struct):
    what: Markup
    old: str
    new: str


class ChangedKernel(Struct):
    tag: Tag
    name: str
    href: str  # empty for a kernel that only the baseline has
    regressions: list[Regression]


class Baseline(Struct):
    kernels: list[ChangedKernel]


def build(page: IndexPage) -> Baseline | None:
    if page.report.changes is None:
        return None
    return Baseline(list(map(_changed_kernel, page.report.changes)))


def _changed_kernel(change: KernelChange) -> ChangedKernel:
    regressions = change.regressions[:MOST_REGRESSIONS]
    return ChangedKernel(
        tag=Tag("regression", "error") if regressions else Tag(change.status, "info"),
        name=clip(change.name),
        href=f"kernels/{change.slug}.html#changes" if change.slug else "",
        regressions=[Regression(code_spans(one.what), one.old, one.new) for one in regressions],
    )
