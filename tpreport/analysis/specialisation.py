"""Why each variant of a kernel exists."""

from typing import Any

from tpreport.model import Parameter, Scalar, Variant
from tpreport.model.values import clip, show

# Metadata that a compilation produces, as against the options that it is given.
RESULTS = {
    "hash",
    "name",
    "target",
    "arch",
    "base_arch",
    "backend_name",
    "triton_version",
    "warp_size",
    "shared",
    "tmem_size",
    "global_scratch_size",
    "global_scratch_align",
    "profile_scratch_size",
    "profile_scratch_align",
    "tensordesc_meta",
    "extern_libs",
    "cluster_dims",
    "supported_fp8_dtypes",
    "deprecated_fp8_dot_operand_dtypes",
    "allowed_dot_input_precisions",
}
_COMPARED_WITH = 24  # earlier variants searched for the nearest
_LONGEST_SETTING = 60

type Trait = Parameter | str
type Traits = dict[str, Trait]


def options(variant: Variant) -> dict[str, Any]:
    return {key: value for key, value in variant.metadata.items() if key not in RESULTS}


def traits(variant: Variant) -> Traits:
    """All that tells one variant from another."""
    found: Traits = {leaf.name: leaf for leaf in variant.leaves}
    settings = {**options(variant), **variant.environment, "Triton": variant.metadata.get("triton_version")}
    for key, setting in settings.items():
        name = f"option {key}" if key in found else key
        found[name] = clip(str(setting), _LONGEST_SETTING)
    for definition in variant.definitions:
        for name, value in (definition.scope or {}).items():
            if name not in found and getattr(value, "type", "") == "constexpr":
                found[name] = show(value)
    return found | {"target": variant.target or "unknown"}


def differing(old: Traits, new: Traits) -> list[str]:
    if old["target"] != new["target"]:  # each backend has its own options and attributes
        return ["target"]
    return [name for name, trait in new.items() if old.get(name, trait) != trait]


def label(trait: Trait) -> str:
    """A trait in a word or two, for a table."""
    if isinstance(trait, str):
        return trait
    if trait.value is not None:
        return show(trait.value)
    if "tt.divisibility" in dict(trait.attributes):
        return f"{trait.type}, ×16"
    return trait.type


def reasons(all_traits: list[Traits], tuned: list[bool]) -> list[list[str]]:
    """For each variant, how it differs from the earlier one most like it."""
    found = []
    for index, new in enumerate(all_traits):
        words = ["autotune config"] if tuned[index] else []
        if index == 0:
            found.append(words or ["first compilation"])
            continue
        recent = all_traits[max(1, index - _COMPARED_WITH) : index]
        old = _nearest(new, [all_traits[0], *recent])
        for name in differing(old, new):
            words += _change_words(name, old[name], new[name])
        found.append(words or ["the source moved, or something that it uses changed"])
    return found


def _nearest(new: Traits, earlier: list[Traits]) -> Traits:
    same_target = [old for old in earlier if old["target"] == new["target"]]
    return min(same_target or earlier, key=lambda old: len(differing(old, new)))


def _change_words(name: str, old: Trait, new: Trait) -> list[str]:
    if isinstance(old, str) or isinstance(new, str) or (old.value is not None and new.value is not None):
        return [f"{name} {label(old)} → {label(new)}"]
    if new.value == Scalar.of(None):
        return [f"`{name}` is None"]
    if new.value is not None:
        return [f"`{name}` = {show(new.value)} became a constant"]
    if old.value is not None:
        return [f"`{name}` is no longer the constant {show(old.value)}"]
    words = [f"`{name}` {old.type} → {new.type}"] if old.type != new.type else []
    before, after = dict(old.attributes), dict(new.attributes)
    for key in sorted(before.keys() | after.keys()):
        if before.get(key) != after.get(key):
            words.append(f"`{name}` {_attribute_words(key, before.get(key), after.get(key), new)}")
    return words


def _attribute_words(key: str, before: int | None, after: int | None, parameter: Parameter) -> str:
    verb = "is not" if after is None else "is"
    if key == "tt.divisibility" and parameter.type.startswith("*"):
        return f"{verb} {after or before}-byte aligned"
    if key == "tt.divisibility":
        return f"{verb} a multiple of {after or before}"
    if key == "tt.pointer_range":
        return f"{verb} in a storage under 2 GiB"
    return f"{key} {before} → {after}"
