"""What to ignore when reading or comparing IR. The patterns run in Python and, exported, in the browser."""

import re
from typing import NamedTuple

_LOCATION = r" loc\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*\))*\))*\)"

# Whole lines that hold only debug information or layout.
NOISE = {
    "mlir": r"^#loc",
    "llir": r"^!|^\s*#dbg_|^\s*$",
    "ptx": r"^\s*(?:\.loc|\.file|\.b(?:8|16|32|64) |\.section|// (?:begin|end) inline|\$L__(?:tmp|func)|//\s*$|$)",
    "amdgcn": r"^\s*(?:\.(?:loc|file|cfi_|Ltmp|Lfunc|byte|long|short|quad|asci|uleb|Linfo|Ldebug|Lcu)|$)",
    "sass": r"^\s*(?://## |$)",
}

# Replacements that make equal code compare equal although lines moved and values were renumbered.
NUMBERING = {
    "mlir": [(_LOCATION, ""), (r"%[\w.$-]+", "%_"), (r"(#[a-z]+)\d+", r"\1")],
    "llir": [(r",? !dbg !\d+", ""), (r"([%!#])[\w.]*\d+", r"\1_"), (r"^\d+:.*", "_:"), (r"^(@assertFile).*", r"\1")],
    "ptx": [(r"[ \t]*//.*", ""), (r"(%[a-z]+|\$L__BB)[\d_]+", r"\1"), (r"(assertFile).*", r"\1")],
    "amdgcn": [(r"[ \t]*;.*", ""), (r"\b([vsa])(?:\d+|\[\d+:\d+\])", r"\1"), (r"(\.LBB)[\d_]+", r"\1")],
    "sass": [(r"/\*\w+\*/ *", ""), (r"\b(U?[RP])\d+", r"\1"), (r"(\.L_x_)\d+", r"\1")],
}


class ComparableLine(NamedTuple):
    key: str  # what is compared
    shown: str


def comparable(lines: list[str], language: str) -> list[ComparableLine]:
    """The lines that matter."""
    noise = re.compile(NOISE[language])
    shown = [line for line in lines if not noise.search(line)]
    keys = "\n".join(shown)
    for pattern, replacement in NUMBERING[language]:
        keys = re.sub(pattern, replacement, keys, flags=re.MULTILINE)
    if language == "mlir":
        shown = re.sub(_LOCATION, "", "\n".join(shown)).split("\n")
    return list(map(ComparableLine, keys.split("\n"), shown))
