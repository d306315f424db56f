"""Makes the reproducer of one variant and launch."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from msgspec import Struct

from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.limits import exceeded_limits
from tpreport.analysis.specialisation import options
from tpreport.errors import Malformed
from tpreport.ir.stages import Stages
from tpreport.model import Group, Launch, Run, Scalar, Value, Variant
from tpreport.model.values import clip
from tpreport.model.variants import by_path
from tpreport.reproducer.draft import Draft, draft
from tpreport.reproducer.fingerprint import fingerprint
from tpreport.reproducer.namespace import literal, tuple_literal
from tpreport.reproducer.support import support
from tpreport.wording import printable

LONGEST_COMMENT = 400
_TOO_MANY_THREADS = re.compile(r"threads, Required: \d+, Hardware limit: (\d{1,12})")
_BUNDLED_LIBRARIES = ("libdevice", "ocml", "ockl")
# Options that say nothing at these values, in every Triton version.
_IDLE: tuple[object, ...] = (None, "", [])


class Script(Struct):
    """What a template fills in. Every field but `header` and `notes` is Python source."""

    name: str
    header: list[str]
    notes: list[str]
    imports: list[str]
    kernel: str
    source: str  # the expression that is compiled
    arguments: dict[str, str]
    signature: str | None  # None if the script compiles recorded IR
    attributes: str
    grid: str | None  # None if there is no launch to repeat
    options: dict[str, str]
    recorded: dict[str, str]
    support: str
    origin: str  # of the tensor data, in words
    blobs: list[str]


def code_fingerprint(stages: Stages) -> str | None:
    texts = {name: text for name in ("ptx", "amdgcn") if (text := stages.text(name))}
    return fingerprint(texts | {"ttgir": stages.text("ttgir")}) if texts else None


def compose(run: Run, facts: VariantFacts, launch: Launch | None, blobs: Mapping[str, str]) -> Script:
    """`blobs` gives each blob's state. Raises Incomplete if the log holds too little for a script."""
    variant = facts.variant
    parts = draft(variant, launch, blobs)
    writer = parts.writer
    unsafe = facts.code.casts_addresses and writer.launchable
    notes = _notes(parts, variant, launch, unsafe)
    recorded = {
        "triton": variant.metadata.get("triton_version"),
        "target": variant.target,
        "code": facts.code.fingerprint,
        "environment": variant.environment,
        "limits": _limits(facts),
        "unsafe": unsafe,
        "notes": [*notes, f"Tensor data: {writer.origin}."] if writer.origin else notes,
    }
    needed = {"main", parts.maker, *writer.uses}
    if writer.launchable:
        needed.add("launcher")
    helpers = support(frozenset(needed))
    signature = {name: argument.type for name, argument in parts.arguments.items()}
    return Script(
        name=variant.name,
        header=[
            printable(clip(line, LONGEST_COMMENT)) for line in _header(run, variant, launch, writer.origin) + notes
        ],
        notes=notes,
        imports=_sorted_imports([*helpers.imports, *writer.namespace.imports]),
        kernel=parts.kernel,
        source=f"{parts.maker}({parts.maker_arguments})",
        arguments={repr(name): argument.value for name, argument in parts.arguments.items()},
        signature=None if parts.why_ir else repr(signature),
        attributes=repr({path: list(one.attributes) for path, one in by_path(variant.parameters) if one.attributes}),
        grid=repr(launch.call.grid) if launch and writer.launchable else None,
        options={repr(key): _plain(value) for key, value in _options(variant).items()},
        recorded={repr(key): _plain(value) for key, value in recorded.items()},
        support=helpers.code,
        origin=writer.origin,
        blobs=list(dict.fromkeys(writer.blobs)),
    )


def _limits(facts: VariantFacts) -> dict[str, int]:
    """Those that the variant exceeds, by resource, for a script that has no GPU to ask."""
    limits = {resource: limit.allowed for resource, limit in exceeded_limits(facts).items()}
    error = facts.variant.error
    if error and (told := _TOO_MANY_THREADS.search(error.message)):
        limits["threads"] = int(told[1])
    return limits


def _sorted_imports(lines: Iterable[str]) -> list[str]:
    def order(line: str) -> tuple[bool, bool, str]:
        third_party = "torch" in line or "triton" in line
        return third_party, line.startswith("from"), line

    return sorted(set(lines), key=order)


def _options(variant: Variant) -> dict[str, Any]:
    chosen = {key: value for key, value in options(variant).items() if value not in _IDLE and key != "ir_override"}
    if "ttgir" in variant.packed:
        with suppress(Malformed):  # the page already says that the stage is damaged
            if asked := re.search(r'"ttg\.num-warps" = (\d{1,4})', variant.stage("ttgir")):
                chosen["num_warps"] = int(asked[1])  # warp specialisation inflates the count in the metadata
    return chosen


def _notes(parts: Draft, variant: Variant, launch: Launch | None, unsafe: bool) -> list[str]:
    notes = []
    if parts.why_ir:
        notes.append(f"This compiles the recorded IR, not Python: {parts.why_ir}.")
    notes += parts.writer.notes
    if unsafe:
        notes.append("Replay is unsafe: the kernel turns integers into pointers, and the recorded addresses are stale.")
    if not launch or launch.call.names is None:
        notes.append("No launch with arguments was recorded, so this script only compiles and loads the kernel.")
    if variant.error and variant.error.interrupted:
        notes.append("The recorded compilation was interrupted, which is no failure of the kernel.")
    if variant.error and variant.error.lacks_allocator:
        notes.append("The program set no allocator. This script sets one, so it does not fail in that way.")
    for name in _shortened_constants(variant):
        notes.append(f"A path in the constant `{name}` was shortened; `--keep-paths` keeps it.")
    if libraries := _own_libraries(variant):
        notes.append(f"The kernel was linked with libraries that are not included: {libraries}.")
    if variant.metadata.get("ir_override"):
        notes.append("The kernel was compiled with `ir_override`, whose file is not included.")
    return notes


def _shortened_constants(variant: Variant) -> list[str]:
    constants = [(leaf.name, leaf.value) for leaf in variant.leaves]
    for definition in variant.definitions:
        constants += (definition.scope or {}).items()
    return list(dict.fromkeys(name for name, value in constants if _is_shortened(value)))


def _is_shortened(value: Value | None) -> bool:
    if isinstance(value, Group):
        return any(map(_is_shortened, value.items))
    return isinstance(value, Scalar) and value.shortened


def _own_libraries(variant: Variant) -> list[str]:
    libraries = variant.metadata.get("extern_libs")  # pairs of a name and a path
    if not isinstance(libraries, list):
        return []
    names = [str(pair[0]) for pair in libraries if isinstance(pair, list) and pair]
    return [name for name in names if name not in _BUNDLED_LIBRARIES]


def _header(run: Run, variant: Variant, launch: Launch | None, origin: str) -> list[str]:
    process = next((one for one in run.processes if launch and one.id == launch.process), None)
    process = process or next((one for one in run.processes if "torch" in one.versions), None)
    versions = {"triton": variant.metadata.get("triton_version", "unknown"), "torch": "unknown"}
    target = str(variant.target)
    if process:
        versions |= process.versions
        if process.gpu:
            target += f" ({process.gpu})"
    lines = [
        f"Kernel:   {variant.name}, variant {variant.id}",
        f"Versions: Triton {versions['triton']}, torch {versions['torch']}",
        f"Target:   {target}",
    ]
    if launch:
        trial = ", an autotune trial" if launch.call.trial else ""
        lines.append(f"Launch:   number {launch.number}, grid {launch.call.grid}{trial}")
    if variant.error and not variant.error.interrupted:
        lines.append(f"Failed:   {variant.error.type} in the {variant.error.stage} stage")
    if origin:
        lines.append(f"Data:     {origin}")
    return lines


def _plain(value: Any) -> str:
    """JSON data as a literal, with lists as the tuples that Triton's options are."""
    if isinstance(value, list):
        return tuple_literal(list(map(_plain, value)))
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_plain(item)}" for key, item in value.items()) + "}"
    return literal(value)
