"""The parts of a compilation that both formats take from Triton: target, times and specialisation."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from msgspec import Meta, Struct, convert

from tpreport.errors import Malformed
from tpreport.logs.harvest import DEEPEST_VALUE
from tpreport.model import Parameter, Value

type Path = tuple[int, ...]  # of a parameter, or of an item in one

_COMPILER_VARIABLE = re.compile(
    r"(TRITON|MLIR|LLVM|AMDGCN|NVPTX|PTXAS|DISABLE|ENABLE|USE|ALLOW|STORE_TMEM|OPTIMIZE)_(?!.*(TOKEN|SECRET|KEY))\w+"
)
_Micros = Annotated[float, Meta(gt=-1e18, lt=1e18)]


class _Times(Struct):
    ir_initialization: _Micros | None = None
    lowering_stages: list[tuple[str, _Micros]] | None = None


def variant_hash(text: str) -> str:
    """A hash ends up in file names and links, so any other text stands in by its own hash."""
    if re.fullmatch(r"[0-9a-f]{8,128}", text):
        return text
    return hashlib.sha256(text.encode()).hexdigest()


def target_name(metadata: Mapping[str, Any]) -> str | None:
    target = metadata.get("target")
    if not isinstance(target, dict) or target.get("arch") is None:
        return None
    if target.get("backend") == "cuda":
        return f"sm_{target['arch']}"
    architecture, _, _features = str(target["arch"]).partition(":")
    return architecture


def compiler_environment(variables: Mapping[str, Any]) -> dict[str, str]:
    return {name: str(value) for name, value in variables.items() if _COMPILER_VARIABLE.fullmatch(name)}


def stage_times(recorded: object) -> dict[str, float]:
    """Milliseconds by stage, from Triton's microseconds."""
    times = convert(recorded or {}, _Times, from_attributes=True)
    if not times.lowering_stages:
        return {}
    stages = [("frontend", times.ir_initialization or 0), *times.lowering_stages]
    return {stage: max(int(micros), 0) / 1000 for stage, micros in stages}


def parse_path(text: str) -> Path:
    return tuple(map(int, re.findall(r"\d{1,9}", text)))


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
        return Parameter(name, str(kind), attributes=tuple(attributes.get(path, ())))

    return tuple(build(name, types.get(name, "?"), (index,)) for index, name in enumerate(names))
