"""Why each variant of a kernel exists."""

from typing import Any

from msgspec import structs

from tpreport.model import Definition, Parameter, Scalar, Variant
from tpreport.model.values import Function, Group, Opaque, Symbol, Value, clip, show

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

_BUFFER_OPS = "AMDGCN_USE_BUFFER_OPS"
_POINTER_RANGE = "tt.pointer_range"

type Trait = Parameter | str


class Traits(dict[str, Trait]):
    """All that tells one variant from another, by name."""

    variables: frozenset[str] = frozenset()  # the names that come from the environment
    definitions: tuple[Definition, ...] = ()

    def __missing__(self, name: str) -> Trait:
        return "unset"


def options(variant: Variant) -> dict[str, Any]:
    return {key: value for key, value in variant.metadata.items() if key not in RESULTS}


def traits(variant: Variant) -> Traits:
    found = Traits({leaf.name: leaf for leaf in variant.leaves})
    found.variables = frozenset(variant.environment.keys() - found.keys())
    found.definitions = variant.definitions
    settings = {**options(variant), **variant.environment, "Triton": variant.metadata.get("triton_version")}
    for key, setting in settings.items():
        name = f"option {key}" if key in found else key
        found[name] = clip(str(setting), _LONGEST_SETTING)
    for definition in variant.definitions:
        for name, value in (definition.scope or {}).items():
            if name not in found and (meaning := _outside_meaning(name, value)):
                found[name] = meaning
    found["target"] = variant.target or "unknown"
    return found


def _outside_meaning(name: str, value: Value) -> str | None:
    """Of a global or a closure's variable, unless it is a module or a function that goes by its own name."""
    match value:
        case Group(type="constexpr", items=(inner,)):
            return show(inner)
        case Symbol(name=""):
            return None
        case Symbol() | Function():
            return value.name if value.name != name.rpartition(".")[2] else None
    return show(value)


def differing(old: Traits, new: Traits) -> list[str]:
    """An option that one side lacks comes from another Triton, but a variable that it lacks was not set."""
    if old["target"] != new["target"]:  # each backend has its own options and attributes
        return ["target"]
    one_sided = sorted(old.variables ^ new.variables)
    return one_sided + [name for name, trait in new.items() if name not in one_sided and old.get(name, trait) != trait]


def label(trait: Trait) -> str:
    """A trait in a word or two, for a table."""
    if isinstance(trait, str):
        return trait
    if trait.value is not None:
        return show(trait.value)
    if "tt.divisibility" in dict(trait.attributes):
        return f"{trait.type}, ×16"
    return trait.type


def next_power_of_two(size: int) -> int:
    return 1 << max(size - 1, 0).bit_length()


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
            words += _change_words(name, _own_part(old, new, name), _own_part(new, old, name))
        found.append(words or [_unseen_change(old, new)])
    return found


def _nearest(new: Traits, earlier: list[Traits]) -> Traits:
    same_target = [old for old in earlier if old["target"] == new["target"]]
    return min(same_target or earlier, key=lambda old: len(differing(old, new)))


def _own_part(traits: Traits, other: Traits, name: str) -> Trait:
    """With buffer operations off Triton does not look at storage sizes, so then the knob is the only cause."""
    trait = traits[name]
    knob_explains = traits[_BUFFER_OPS] != other[_BUFFER_OPS] and other[_BUFFER_OPS] != "true"
    if isinstance(trait, str) or not knob_explains:
        return trait
    attributes = tuple((key, number) for key, number in trait.attributes if key != _POINTER_RANGE)
    return structs.replace(trait, attributes=attributes)


def _unseen_change(old: Traits, new: Traits) -> str:
    """Why two variants with equal traits differ: if not in their source, then in a constant that the log cuts short."""
    sources = {(definition.name, definition.source) for definition in old.definitions}
    for definition in new.definitions:
        if sources and (definition.name, definition.source) not in sources:
            return f"the source of `{definition.name}` changed"
    if _lines(old) != _lines(new):
        return "the source moved"
    suspects = [name for name, trait in new.items() if isinstance(trait, Parameter) and _is_partial(trait.value)]
    if suspects and _has_whole_source(old) and _has_whole_source(new):
        return " or ".join(f"`{name}`" for name in suspects) + " changed"
    return "the source moved, or something that it uses changed"


def _lines(traits: Traits) -> list[int]:
    return [definition.line for definition in traits.definitions]


def _has_whole_source(traits: Traits) -> bool:
    return bool(traits.definitions) and traits.definitions[0].scope is not None


def _is_partial(value: Value | None) -> bool:
    """Of an object, a log holds at most the fields that the kernel reads."""
    if isinstance(value, Group):
        return value.type.startswith(("object.", "dict")) or any(map(_is_partial, value.items))
    return isinstance(value, Opaque) and not value.text


def _field_changes(old: Trait, new: Trait) -> list[str]:
    """Of a constant that is an object of the same kind in both."""
    match old, new:
        case Parameter(value=Group() as before), Parameter(value=Group() as after):
            if before.type == after.type and before.fields and before.fields == after.fields:
                fields = zip(before.fields, before.items, after.items)
                return [f"{field} {show(one)} → {show(other)}" for field, one, other in fields if one != other]
    return []


def _change_words(name: str, old: Trait, new: Trait) -> list[str]:
    if fields := _field_changes(old, new):
        return [f"`{name}` changed: {clip(', '.join(fields))}"]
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
    if key == _POINTER_RANGE:
        return f"{verb} known to be in a storage under 2 GiB"
    return f"{key} {before} → {after}"
