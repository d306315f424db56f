"""Decides whether two compilations gave the same code. Included in every script."""

import hashlib
import re
from collections.abc import Mapping


def fingerprint(asm: Mapping[str, str]) -> str:
    """A hash of the PTX or AMDGCN without comments, source positions and debug sections."""
    if "ptx" in asm:
        code = re.sub(r"//.*", "", asm["ptx"])
        code = re.sub(r"(?<=assertFile_)\d+\[.*|(?<=\[param2\],) \d+(?=;)", "", code) if "assertFile" in code else code
    elif "tt.assert" in asm["ttgir"]:  # AMD builds an assertion's file name into the instructions
        code = re.sub(r"(?m)^#loc.*| loc\(.*|%[\w.$]+", "", asm["ttgir"])
    else:
        code = re.sub(r";.*", "", asm["amdgcn"])
    code = re.split(r"\.section\s+\.debug_", code)[0]
    for pattern in (r"\.(?:loc|file|version)\s.*", r"\$L__tmp\d+:", r"\.Ltmp\d+:"):
        code = re.sub(pattern, "", code)
    functions = re.findall(r"\.(?:func\s+(?:\(.*?\)\s*)?|type\s+)([\w.$]*__[\w.$]*)", code)
    for name in sorted(set(functions), key=len, reverse=True):  # a `noinline` function is named after its module
        code = code.replace(name, "function")
    return hashlib.sha256("".join(code.split()).encode()).hexdigest()[:16]
