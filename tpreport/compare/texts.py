"""Diffs of Python source and of TTGIR that ignore moved lines and renumbering."""

import difflib

from tpreport.compare.matching import unnumbered
from tpreport.errors import Malformed
from tpreport.ir.noise import ComparableLine, comparable
from tpreport.model import Kernel, Variant
from tpreport.model.values import clip

MOST_DIFF_LINES = 200
_LONGEST_LINE = 240
_CONTEXT_LINES = 1


def source_diff(old: Kernel, new: Kernel) -> str:
    return _diff(_source_lines(old), _source_lines(new))


def _source_lines(kernel: Kernel) -> list[ComparableLine]:
    """The kernel, then its helpers by name."""
    definitions = dict.fromkeys((one.name, one.source) for variant in kernel.variants for one in variant.definitions)
    if not definitions:
        return []
    entry, *helpers = definitions
    lines = [line for _, source in [entry, *sorted(helpers)] for line in source.rstrip().split("\n")]
    return [ComparableLine(key=unnumbered(line), shown=line) for line in lines]


def ir_diff(old: Variant, new: Variant) -> str:
    before, after = old.packed.get("ttgir"), new.packed.get("ttgir")
    if before is None or after is None or before.recorded_alike(after):
        return ""
    try:
        old_text, new_text = before.text(), after.text()
    except Malformed:
        return ""
    return _diff(_ir_lines(old_text, old.name), _ir_lines(new_text, new.name))


def _ir_lines(text: str, kernel_name: str) -> list[ComparableLine]:
    anonymous = unnumbered(text).replace(f"@{unnumbered(kernel_name)}(", "@kernel(")
    return comparable(anonymous.split("\n"), "mlir")


def _diff(old: list[ComparableLine], new: list[ComparableLine]) -> str:
    """A unified diff. A text that one side lacks is not a change."""
    old_keys = [line.key for line in old]
    new_keys = [line.key for line in new]
    if not old or not new or old_keys == new_keys:
        return ""
    lines = []
    for hunk in difflib.SequenceMatcher(None, old_keys, new_keys).get_grouped_opcodes(_CONTEXT_LINES):
        lines.append("@@")
        for tag, old_start, old_end, new_start, new_end in hunk:
            if tag == "equal":
                lines += [f" {line.shown}" for line in new[new_start:new_end]]
            else:
                lines += [f"-{line.shown}" for line in old[old_start:old_end]]
                lines += [f"+{line.shown}" for line in new[new_start:new_end]]
    shown = [clip(line, _LONGEST_LINE) for line in lines[:MOST_DIFF_LINES]]
    if len(lines) > MOST_DIFF_LINES:
        shown.append(f"… and {len(lines) - MOST_DIFF_LINES:,} more lines")
    return "\n".join(shown)
