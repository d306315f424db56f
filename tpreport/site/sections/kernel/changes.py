"""How a kernel differs from the baseline."""

from markupsafe import Markup
from msgspec import Struct

from tpreport.analysis.changes import Change, VariantChange
from tpreport.site.context import KernelPage
from tpreport.site.markdown import code_spans

MOST_IR_DIFFS = 20
_CSS_BY_SIGN = {"+": "added", "-": "removed"}


class Row(Struct):
    what: Markup
    old: str
    new: str
    regression: bool


class RowGroup(Struct):
    title: str  # empty for the changes of the kernel as a whole
    rows: list[Row]


class DiffLine(Struct):
    text: str
    css: str


class Diff(Struct):
    title: str
    open: bool
    lines: list[DiffLine]


class Changes(Struct):
    added: bool
    groups: list[RowGroup] = []
    diffs: list[Diff] = []


def build(page: KernelPage) -> Changes | None:
    change = page.change
    if change is None:
        return None
    view = Changes(added=change.status == "added")
    if change.changes:
        view.groups.append(_group("", change.changes))
    for variant in change.variants:
        view.groups.append(_group(_title(page, variant), variant.changes))
    if change.source_diff:
        view.diffs.append(Diff("Source", open=True, lines=_lines(change.source_diff)))
    with_new_ir = [variant for variant in change.variants if variant.ir_diff]
    for variant in with_new_ir[:MOST_IR_DIFFS]:
        view.diffs.append(Diff(f"TTGIR of {_id(page, variant)}", open=False, lines=_lines(variant.ir_diff)))
    return view


def _title(page: KernelPage, variant: VariantChange) -> str:
    if variant.winners:
        return f"Old autotune winner {variant.ids[0]} against new winner {_id(page, variant)}"
    return f"Variant {_id(page, variant)} {variant.status}"


def _id(page: KernelPage, variant: VariantChange) -> str:
    return page.variant_id(variant.new) if variant.new else variant.ids[0]


def _group(title: str, changes: list[Change]) -> RowGroup:
    return RowGroup(title, [Row(code_spans(one.what), one.old, one.new, one.regression) for one in changes])


def _lines(diff: str) -> list[DiffLine]:
    return [DiffLine(line, _CSS_BY_SIGN.get(line[:1], "")) for line in diff.split("\n")]
