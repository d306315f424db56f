"""Makes the reproducer of one variant and launch."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct, structs

from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.findings import shared_limit
from tpreport.analysis.specialisation import options
from tpreport.errors import MALFORMED, Malformed
from tpreport.ir.stages import Stages
from tpreport.model import Group, Launch, Opaque, Parameter, Run, Scalar, Value, Variant
from tpreport.model.values import clip
from tpreport.model.variants import by_path
from tpreport.reproducer.arguments import ArgumentWriter
from tpreport.reproducer.fingerprint import fingerprint
from tpreport.reproducer.namespace import Incomplete, Namespace, literal
from tpreport.reproducer.support import support

NO_SCRIPT = (Incomplete, Malformed, *MALFORMED)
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
    texts = {name: stages.text(name) for name in ("ptx", "amdgcn") if name in stages.listings}
    return fingerprint(texts | {"ttgir": stages.text("ttgir")}) if texts else None


def compose(run: Run, facts: VariantFacts, launch: Launch | None, blobs: Mapping[str, str]) -> Script:
    """From Python where the log holds all of it, else from the recorded IR. Raises Incomplete if neither will do."""
    variant = facts.variant
    notes = []
    try:
        writer, code, source, written = _from_python(variant, launch, blobs)
        signature = repr({name: kind for name, (kind, _) in written.items()})
    except Incomplete as reason:
        writer, code, source, written = _from_ir(variant, launch, blobs, reason)
        notes.append(f"This compiles the recorded IR, not Python: {reason}.")
        signature = None
    unsafe = facts.code.casts_addresses and writer.launchable
    notes += writer.notes + _caveats(variant, launch, unsafe)
    origin = "; ".join(f"{', '.join(paths)}: {origin}" for origin, paths in writer.origins.items())
    if len(writer.origins) == 1:
        origin = next(iter(writer.origins))
    recorded = {
        "triton": variant.metadata.get("triton_version"), "target": variant.target, "code": facts.code.fingerprint,
        "environment": variant.environment, "shared_limit": shared_limit(facts), "unsafe": unsafe,
        "notes": [*notes, *[f"Tensor data: {origin}."] * bool(origin)],
    }  # fmt: skip
    imports, helpers = support(
        frozenset({"main", source.partition("(")[0], *writer.uses, *["launcher"] * writer.launchable})
    )
    everything = dict.fromkeys([*imports, *writer.namespace.imports])
    return Script(
        name=variant.name,
        header=[_comment(line) for line in _header(run, variant, launch, origin) + notes],
        notes=notes,
        imports=sorted(everything, key=lambda line: ("torch" in line or "triton" in line, line[0] == "f", line)),
        kernel=code,
        source=source,
        arguments={repr(name): text for name, (_, text) in written.items()},
        signature=signature,
        attributes=repr({path: list(one.attributes) for path, one in by_path(variant.parameters) if one.attributes}),
        grid=repr(launch.call.grid) if launch and writer.launchable else None,
        options={repr(key): _plain(value) for key, value in _options(variant).items()},
        recorded={repr(key): _plain(value) for key, value in recorded.items()},
        support=helpers,
        origin=origin,
        blobs=list(dict.fromkeys(writer.blobs)),
    )


Draft = tuple[ArgumentWriter, str, str, dict[str, tuple[object, str]]]


def _from_python(variant: Variant, launch: Launch | None, blobs: Mapping[str, str]) -> Draft:
    if not variant.definitions or not variant.parameters:
        raise Incomplete("the log lacks the kernel's source")
    namespace = Namespace(variant.definitions)
    symbol = variant.metadata.get("name")
    name = namespace.function(0, symbol if isinstance(symbol, str) else variant.name)
    writer = ArgumentWriter(namespace, launch, blobs)
    parameters = variant.parameters
    if variant.definitions[0].scope is None:
        parameters = tuple(_confirmed(parameter, writer.recorded.get(parameter.name)) for parameter in parameters)
    written = {one.name: writer.write(one, writer.recorded.get(one.name)) for one in parameters}
    return writer, "\n\n\n".join(namespace.blocks), f"from_source({name}, SIGNATURE, ATTRIBUTES, arguments())", written


def _confirmed(parameter: Parameter, launched: Value | None) -> Parameter:
    """A log without scopes writes dtypes and functions as strings. Only a launch says what such a constant was."""
    if parameter.value is None:
        return parameter
    if any(isinstance(part, Scalar) and part.type == "str" for part in _parts(parameter.value)):
        return structs.replace(parameter, value=launched or Opaque("str", f"of `{parameter.name}`"))
    return parameter


def _parts(value: Value) -> list[Value]:
    return [part for item in value.items for part in _parts(item)] if isinstance(value, Group) else [value]


def _from_ir(variant: Variant, launch: Launch | None, blobs: Mapping[str, str], reason: Incomplete) -> Draft:
    stage = next((name for name in ("ttir", "ttgir") if name in variant.packed), None)
    if stage is None:
        raise reason
    writer = ArgumentWriter(Namespace(()), launch, blobs)
    if any("tensordesc" in leaf.type for leaf in variant.leaves) and writer.launchable:
        writer.notes.append(
            "Tensor descriptors cannot be passed to recorded IR, so this script does not launch the kernel."
        )
        writer.launchable = False
    written = {}
    for parameter in variant.parameters:
        for leaf, value in _pairs(parameter, writer.recorded.get(parameter.name)):
            if leaf.value is None and "?" not in leaf.type:
                written[leaf.name] = writer.write(leaf, value)
    text = variant.stage(stage)
    plain = text.replace("\n", "").isprintable() and '"""' not in text and not text.endswith(('"', "\\"))
    return writer, f'IR = r"""{text}"""' if plain else f"IR = {text!r}", f"from_ir({stage!r}, IR)", written


def _pairs(parameter: Parameter, value: Value | None) -> list[tuple[Parameter, Value | None]]:
    if parameter.type != "tuple":
        return [(parameter, value)]
    values = value.items if isinstance(value, Group) and len(value.items) == len(parameter.items) else None
    return [pair for at, item in enumerate(parameter.items) for pair in _pairs(item, values[at] if values else None)]


def _options(variant: Variant) -> dict[str, Any]:
    chosen = {key: value for key, value in options(variant).items() if value not in _IDLE and key != "ir_override"}
    if "ttgir" in variant.packed and (asked := re.search(r'"ttg\.num-warps" = (\d+)', variant.stage("ttgir"))):
        chosen["num_warps"] = int(asked[1])  # warp specialisation inflates the count in the metadata
    return chosen


def _caveats(variant: Variant, launch: Launch | None, unsafe: bool) -> list[str]:
    libraries = variant.metadata.get("extern_libs")
    custom = (
        [pair[0] for pair in libraries if pair[0] not in ("libdevice", "ocml", "ockl")]
        if isinstance(libraries, list)
        else []
    )
    caveats = {
        "Replay is unsafe: the kernel turns integers into pointers, and the recorded addresses are stale.": unsafe,
        "No launch with arguments was recorded, so this script only compiles and loads the kernel.": not launch
        or launch.call.names is None,
        f"The kernel was linked with libraries that are not included: {custom}.": custom,
        "The kernel was compiled with `ir_override`, whose file is not included.": variant.metadata.get("ir_override"),
    }
    return [text for text, applies in caveats.items() if applies]


def _header(run: Run, variant: Variant, launch: Launch | None, origin: str) -> list[str]:
    process = next((one for one in run.processes if launch and one.id == launch.process), None)
    process = process or next((one for one in run.processes if "torch" in one.versions), None)
    versions = {"triton": variant.metadata.get("triton_version", "unknown"), "torch": "unknown"} | (
        process.versions if process else {}
    )
    lines = [
        f"Kernel:   {variant.name}, variant {variant.id}",
        f"Versions: Triton {versions['triton']}, torch {versions['torch']}",
        f"Target:   {variant.target}" + (f" ({process.gpu})" if process and process.gpu else ""),
    ]
    if launch:
        lines.append(
            f"Launch:   number {launch.number}, grid {launch.call.grid}" + ", an autotune trial" * launch.call.trial
        )
    if variant.error:
        lines.append(f"Failed:   {variant.error.type} in the {variant.error.stage} stage")
    return lines + [f"Data:     {origin}"] * bool(origin)


def _comment(text: str) -> str:
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in clip(text, 400))


def _plain(value: Any) -> str:
    """JSON data as a literal, with lists as the tuples that Triton's options are."""
    if isinstance(value, list):
        return f"({', '.join(map(_plain, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_plain(item)}" for key, item in value.items()) + "}"
    return literal(value)
