"""What a PTX, AMDGCN or SASS instruction does, from its name."""

import re
from typing import NamedTuple

from tpreport.memo import Memo


class Meaning(NamedTuple):
    kind: str
    space: str = ""  # of a memory access: global, buffer, flat, shared, scratch, async or tma
    action: str = ""  # load, store or atomic
    width: int | None = None  # bytes per thread


# The first match counts.
_KINDS = {
    "ptx": {
        "matrix": r"wgmma\.mma|w?mma\.|tcgen05\.mma",
        "wait": r"bar|mbarrier|fence|membar|.*\.(wait|commit|fence)",
        "tensor memory": r"tcgen05",
        "control": r"bra|ret|call|exit|trap|brx",
        "shuffle": r"shfl|redux|vote|elect",
        "special function": r"ex2|lg2|sin|cos|tanh|rcp|r?sqrt|div\..*f\d",
        "move or convert": r"mov|cvt|prmt|ld\.param|st\.param",
        "float": r"(?!setp|selp).*\.b?f\d",
        "integer or logic": r"",
    },
    "amdgcn": {
        "matrix": r"v_(s?mfma|s?wmma)",
        "wait": r"s_wait|s_barrier|s_nop|s_delay|s_sleep|buffer_(gl\d_)?(inv|wb)",
        "AGPR move": r"v_accvgpr",
        "control": r"s_c?branch|s_endpgm|s_setprio|s_setpc|s_swappc",
        "shuffle": r"ds_b?permute|ds_swizzle|v_perm_?lane",
        "scalar": r"s_",
        "special function": r"v_(exp|log|rcp|rsq|sqrt|sin|cos)_",
        "vector": r"",
    },
    "sass": {
        "matrix": r"\w*MMA",
        "wait": r"BAR|DEPBAR|LDGDEPBAR|SYNCS|WARPGROUP|WARPSYNC|MEMBAR|FENCE|UTCBAR|NOP",
        "tensor memory": r"(LD|ST)TM",
        "control": r"BRA|BRX|EXIT|CALL|RET|BSSY|BSYNC",
        "shuffle": r"SHFL|REDUX|VOTE",
        "special function": r"MUFU",
        "move or convert": r"U?MOV|IMAD\.MOV|[FI]2[FI]|PRMT|U?LDC|C?S2U?R|R2UR",
        "float": r"[FHD](ADD|MUL|FMA|MNMX|SEL|SETP)",
        "integer or logic": r"",
    },
}
_SASS_SPACES = {"G": "global", "S": "shared", "SM": "shared", "L": "scratch", "": "flat"}


def _ptx_access(opcode: str) -> Meaning | None:
    if opcode.startswith("cp.") and not re.search(r"commit|wait|mbarrier\.arrive", opcode):
        to_shared = opcode.find("shared") < opcode.find("global")
        width = 16 if ".cg." in opcode else None
        return Meaning(
            "global memory", "tma" if ".bulk" in opcode else "async", "load" if to_shared else "store", width
        )
    match = re.match(r"(ld|st|atom|red)(matrix)?\.(?!param|const)", opcode)
    if not match:
        return None
    space = next((name for name in ("global", "shared", "local") if f".{name}" in opcode), "flat")
    vector = re.search(r"\.[vx](\d)\b", opcode)
    element = re.search(r"\.b?[bsuf](\d+)(x2)?$", opcode)
    width = 4 if match[2] else int(element[1]) // 8 * (2 if element[2] else 1) if element else None
    action = {"ld": "load", "st": "store"}.get(match[1], "atomic")
    return _access(space.replace("local", "scratch"), action, width and width * int(vector[1] if vector else 1))


def _amd_access(opcode: str) -> Meaning | None:
    match = re.match(r"(global|buffer|flat|scratch|ds)_(load|read|store|write|atomic|add|max|min)(2?)(.*)", opcode)
    if not match:
        return None
    words, bits = re.search(r"dword(?:x(\d))?", match[4]), re.search(r"_b?[biuf](\d+)", match[4])
    small = 2 if "short" in match[4] else 1 if "byte" in match[4] else 4
    width = 4 * int(words[1] or 1) if words else int(bits[1]) // 8 if bits else small
    action = {"load": "load", "read": "load", "store": "store", "write": "store"}.get(match[2], "atomic")
    return _access(match[1].replace("ds", "shared"), action, width * (2 if match[3] else 1))


def _sass_access(opcode: str) -> Meaning | None:
    if match := re.match(r"UTMA(LDG|STG|REDG)", opcode):
        return Meaning("global memory", "tma", "load" if match[1] == "LDG" else "store")
    match = re.match(r"(LD|ST|ATOM|RED)(GSTS|G|SM|S|L|)(\.|$)", opcode)
    if not match:
        return None
    bits = re.search(r"\.[US]?(8|16|64|128)\b", opcode)
    action = {"LD": "load", "ST": "store"}.get(match[1], "atomic")
    return _access(_SASS_SPACES.get(match[2], "async"), action, int(bits[1]) // 8 if bits else 4)


def _access(space: str, action: str, width: int | None) -> Meaning:
    kind = {"shared": "shared memory", "scratch": "stack or scratch"}.get(space, "global memory")
    return Meaning(kind, space, action, width)


def _meaning(language: str, opcode: str) -> Meaning:
    access = {"ptx": _ptx_access, "amdgcn": _amd_access, "sass": _sass_access}[language](opcode)
    return access or Meaning(next(kind for kind, pattern in _KINDS[language].items() if re.match(pattern, opcode)))


MEANINGS: dict[str, Memo[str, Meaning]] = {
    language: Memo(lambda opcode, language=language: _meaning(language, opcode))  # type: ignore[misc]
    for language in _KINDS
}
