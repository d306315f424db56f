"""Why each variant of a kernel exists."""

from typing import Any

from tpreport.model import Parameter, Scalar, Variant
from tpreport.model.values import clip, show

# Metadata that a compilation produces, as against the options that it is given.
RESULTS = {
    "hash", "name", "target", "arch", "base_arch", "backend_name", "triton_version", "warp_size", "shared", "tmem_size",
    "global_scratch_size", "global_scratch_align", "profile_scratch_size", "profile_scratch_align", "tensordesc_meta",
    "extern_libs", "cluster_dims", "supported_fp8_dtypes", "deprecated_fp8_dot_operand_dtypes",
    "allowed_dot_input_precisions",
}  # fmt: skip
_COMPARED_WITH = 24  # earlier variants searched for the nearest

Traits = dict[str, Parameter | str]


def options(variant: Variant) -> dict[str, Any]:
    return {key: value for key, value in variant.metadata.items() if key not in RESULTS}


def traits(variant: Variant) -> Traits:
    """All that tells one variant from another."""
    found: Traits = {leaf.name: leaf for leaf in variant.leaves}
    settings = {**options(variant), **variant.environment, "Triton": variant.metadata.get("triton_version")}
    found |= {key if key not in found else f"option {key}": clip(str(value), 60) for key, value in settings.items()}
    for definition in variant.definitions:
        constants = (definition.scope or {}).items()
        found |= {
            name: show(value)
            for name, value in constants
            if getattr(value, "type", "") == "constexpr" and name not in found
        }
    return found | {"target": variant.target or "unknown"}


def differing(old: Traits, new: Traits) -> list[str]:
    if old["target"] != new["target"]:  # each backend has its own options and attributes
        return ["target"]
    return [name for name, trait in new.items() if old.get(name, trait) != trait]


def label(trait: Parameter | str) -> str:
    """A trait in a word or two, for a table."""
    if isinstance(trait, str):
        return trait
    if trait.value is not None:
        return show(trait.value)
    return trait.type + (", ×16" if "tt.divisibility" in dict(trait.attributes) else "")


def reasons(all_traits: list[Traits], tuned: list[bool]) -> list[list[str]]:
    """For each variant, how it differs from the earlier one most like it."""
    found = []
    for index, new in enumerate(all_traits):
        earlier = all_traits[: min(index, 1)] + all_traits[max(1, index - _COMPARED_WITH) : index]
        old = min(earlier, key=lambda old: (old["target"] != new["target"], len(differing(old, new))), default=None)
        words = [text for name in differing(old, new) for text in _words(name, old[name], new[name])] if old else []
        if tuned[index]:
            words.insert(0, "autotune config")
        found.append(
            words or ["first compilation" if old is None else "the source moved, or something that it uses changed"]
        )
    return found


def _words(name: str, old: Parameter | str, new: Parameter | str) -> list[str]:
    if isinstance(old, str) or isinstance(new, str) or (old.value is not None and new.value is not None):
        return [f"{name} {label(old)} → {label(new)}"]
    if new.value is not None:
        return [
            f"`{name}` is None" if new.value == Scalar.of(None) else f"`{name}` = {show(new.value)} became a constant"
        ]
    if old.value is not None:
        return [f"`{name}` is no longer the constant {show(old.value)}"]
    words = [f"`{name}` {old.type} → {new.type}"] if old.type != new.type else []
    before, after = dict(old.attributes), dict(new.attributes)
    for key in sorted(before.keys() | after.keys()):
        if before.get(key) != after.get(key):
            verb, size = "is" if key in after else "is not", after.get(key) or before.get(key)
            if key == "tt.divisibility":
                words.append(
                    f"`{name}` {verb} {size}-byte aligned"
                    if new.type[:1] == "*"
                    else f"`{name}` {verb} a multiple of {size}"
                )
            elif key == "tt.pointer_range":
                words.append(f"`{name}` {verb} in a storage under 2 GiB")
            else:
                words.append(f"`{name}` {key} {before.get(key)} → {after.get(key)}")
    return words
