"""What a PTX, AMDGCN or SASS instruction does, from its name."""

import re
from functools import partial
from typing import NamedTuple

from tpreport.ir.limits import integer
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
_LOADS = ("ld", "load", "read")
_STORES = ("st", "store", "write")
_WORD = 4  # bytes


def _ptx_access(opcode: str) -> Meaning | None:
    if opcode.startswith("cp.") and not re.search(r"commit|wait|mbarrier\.arrive", opcode):
        to_shared = opcode.find("shared") < opcode.find("global")
        return _access(
            space="tma" if ".bulk" in opcode else "async",
            verb="load" if to_shared else "store",
            width=16 if ".cg." in opcode else None,
        )
    match = re.match(r"(?P<verb>ld|st|atom|red)(?P<matrix>matrix)?\.(?!param|const)", opcode)
    if not match:
        return None
    space = next((name for name in ("global", "shared", "local") if f".{name}" in opcode), "flat")
    width = _matrix_width(opcode) if match["matrix"] else _ptx_element_width(opcode)
    if width and (vector := re.search(r"\.[vx](\d)\b", opcode)):
        width *= int(vector[1])
    return _access(space.replace("local", "scratch"), match["verb"], width)


def _matrix_width(opcode: str) -> int:
    """A thread's share of one matrix that a warp loads or stores together."""
    return 2 * _WORD if re.search(r"\.(m16n16|MT?1616)\b", opcode) else _WORD


def _ptx_element_width(opcode: str) -> int | None:
    element = re.search(r"\.b?[bsuf](?P<bits>\d+)(?P<pair>x2)?$", opcode)
    if not element:
        return None
    width = integer(element["bits"]) // 8
    return 2 * width if element["pair"] else width


def _amd_access(opcode: str) -> Meaning | None:
    if match := re.match(r"tensor_(load|store)_", opcode):
        return _access("tma", match[1], None)
    match = re.match(r"(global|buffer|flat|scratch|ds)_(load|read|store|write|atomic|add|max|min)(2?)(.*)", opcode)
    if not match:
        return None
    space, verb, pair, suffix = match.groups()
    width = _amd_width(suffix)
    return _access(space.replace("ds", "shared"), verb, 2 * width if pair else width)


def _amd_width(suffix: str) -> int:
    if words := re.search(r"dword(?:x(\d))?", suffix):
        return _WORD * int(words[1] or 1)
    if "_pk_" in suffix:  # two 16-bit floats
        return _WORD
    if suffix.endswith("_x2"):
        return 2 * _WORD
    if bits := re.search(r"_b?[biuf](\d+)", suffix):
        return integer(bits[1]) // 8
    if "short" in suffix:
        return 2
    if "byte" in suffix:
        return 1
    return _WORD


def _sass_access(opcode: str) -> Meaning | None:
    if match := re.match(r"UTMA(LDG|STG|REDG)", opcode):
        return _access("tma", "load" if match[1] == "LDG" else "store", None)
    match = re.match(r"(?P<verb>LD|ST|ATOM|RED)(?P<space>GSTS|G|SM|S|L|)(?:\.|$)", opcode)
    if not match:
        return None
    if match["space"] == "SM":
        matrices = re.search(r"\.([24])$", opcode)
        width = _matrix_width(opcode) * (int(matrices[1]) if matrices else 1)
    else:
        width = _sass_width(opcode)
    return _access(_SASS_SPACES.get(match["space"], "async"), match["verb"].lower(), width)


def _sass_width(opcode: str) -> int:
    if vector := re.search(r"\.B?F(16|32)x(\d)\b", opcode):
        return int(vector[1]) // 8 * int(vector[2])
    bits = re.search(r"\.[USF]?(8|16|64|128|256)\b", opcode)
    return int(bits[1]) // 8 if bits else _WORD


def _access(space: str, verb: str, width: int | None) -> Meaning:
    kind = {"shared": "shared memory", "scratch": "stack or scratch"}.get(space, "global memory")
    if verb in _LOADS:
        action = "load"
    elif verb in _STORES:
        action = "store"
    else:
        action = "atomic"
    return Meaning(kind, space, action, width)


_ACCESS_READERS = {"ptx": _ptx_access, "amdgcn": _amd_access, "sass": _sass_access}


def _meaning(language: str, opcode: str) -> Meaning:
    if access := _ACCESS_READERS[language](opcode):
        return access
    return Meaning(next(kind for kind, pattern in _KINDS[language].items() if re.match(pattern, opcode)))


# By language, then by opcode.
MEANINGS: dict[str, Memo[str, Meaning]] = {language: Memo(partial(_meaning, language)) for language in _KINDS}
