"""The parts of a compilation that both formats take from Triton: target, times and specialisation."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from typing import Any

from tpreport.errors import Malformed
from tpreport.logs.harvest import DEEPEST_VALUE
from tpreport.model import Parameter, Value
from tpreport.model.dtypes import BY_MLIR

Path = tuple[int, ...]

_ENTRY = re.compile(r"tt\.func public @[^(\n]*\((.*)")
_ARGUMENT = re.compile(r'%[\w.$-]+: (!tt\.\w+<[^ ]*|\w+)[^%]*?(?:loc\("([^"]*)"\([^%]*)?(?=%|$)')
_DESCRIPTOR = re.compile(r"tensordesc<(?:tensor<)?((?:\d+x)+)[su]?(\w+)")
_COMPILER_VARIABLE = re.compile(
    r"(TRITON|MLIR|LLVM|AMDGCN|NVPTX|PTXAS|DISABLE|ENABLE|USE|ALLOW|STORE_TMEM|OPTIMIZE)_(?!.*(TOKEN|SECRET|KEY))\w+"
)


def variant_hash(text: str) -> str:
    """A hash ends up in file names and links, so any other text stands in by its own hash."""
    return text if re.fullmatch(r"[0-9a-f]{8,128}", text) else hashlib.sha256(text.encode()).hexdigest()


def target_name(metadata: Mapping[str, Any]) -> str | None:
    target = metadata.get("target")
    if not isinstance(target, dict) or target.get("arch") is None:
        return None
    return f"sm_{target['arch']}" if target.get("backend") == "cuda" else str(target["arch"]).partition(":")[0]


def compiler_environment(variables: Mapping[str, Any]) -> dict[str, str]:
    return {name: str(value) for name, value in variables.items() if _COMPILER_VARIABLE.fullmatch(name)}


def stage_times(times: Mapping[str, Any] | None) -> dict[str, float]:
    """Milliseconds by stage, from Triton's microseconds."""
    if not times or not times.get("lowering_stages"):
        return {}
    stages = [("frontend", times.get("ir_initialization") or 0), *times["lowering_stages"]]
    return {str(stage): max(int(micros), 0) / 1000 for stage, micros in stages}


def parse_path(text: str) -> Path:
    return tuple(map(int, re.findall(r"\d+", text)))


def parameters(
    names: Iterable[str],
    types: Mapping[str, Any],
    constants: Mapping[Path, Value],
    attributes: Mapping[Path, Iterable[tuple[str, int]]],
) -> tuple[Parameter, ...]:
    def build(name: str, kind: Any, path: Path) -> Parameter:
        if len(path) > DEEPEST_VALUE:
            raise Malformed(f"a parameter is nested over {DEEPEST_VALUE} deep")
        if path in constants:
            return Parameter(name, "constexpr", constants[path])
        if isinstance(kind, list):
            items = tuple(build(f"{name}[{index}]", item, (*path, index)) for index, item in enumerate(kind))
            return Parameter(name, "tuple", items=items)
        return Parameter(name, str(kind), None, tuple((str(key), int(n)) for key, n in attributes.get(path, ())))

    return tuple(build(name, types.get(name, "?"), (index,)) for index, name in enumerate(names))


def entry_arguments(mlir: str) -> list[tuple[str | None, str]]:
    """Name and Triton type of each run-time argument, for logs that lack the signature."""
    entry = _ENTRY.search(mlir)
    arguments: list[tuple[str | None, str]] = []
    hidden = 0
    for kind, name in _ARGUMENT.findall(entry[1]) if entry else ():
        if hidden:  # a descriptor's shape and strides follow it
            hidden -= 1
        elif descriptor := _DESCRIPTOR.search(kind):
            block = descriptor[1].split("x")[:-1]
            hidden = 2 * len(block)
            arguments.append((name, f"tensordesc<{_element(descriptor[2])}[{', '.join(block)}]>"))
        elif pointer := re.match(r"!tt\.ptr<(\w+)", kind):
            arguments.append((name, "*" + _element(pointer[1])))
        else:
            arguments.append((name, _element(kind)))
    return arguments


def _element(mlir: str) -> str:
    return BY_MLIR[mlir].triton if mlir in BY_MLIR else "?"
