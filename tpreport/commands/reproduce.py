"""`tpreport reproduce`: the script for any one launch or variant, with its blobs."""

from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from tpreport.analysis.code import analyse_code
from tpreport.analysis.facts import VariantFacts, kernel_facts
from tpreport.analysis.usage import Usage, usage
from tpreport.commands.writing import write_unless_edited
from tpreport.errors import TpreportError
from tpreport.ir.stages import Stages
from tpreport.logs.blobs import copy_blob, state
from tpreport.model import Kernel, Launch, Run, Variant
from tpreport.reproducer.namespace import Incomplete
from tpreport.reproducer.rendering import render, render_with
from tpreport.reproducer.script import Script, code_fingerprint, compose

MOST_NAMED = 8


class _Choice(NamedTuple):
    variant: Variant
    launch: Launch | None


def reproduce(
    run: Run, output: Path, launch: int | None, variant: str | None, template: Path | None
) -> tuple[Path, Script]:
    """`launch` is a launch's number, and `variant` the start of a hash."""
    kernel = _one_kernel(run, variant)
    if launch is None:
        choice = _by_variant(kernel, usage(kernel, run.stacks), variant)
        path = output / kernel.script_name(choice.variant)
    else:
        choice = _by_launch(kernel, launch, variant)
        path = output / kernel.script_name(choice.variant).replace(".py", f"-launch{launch}.py")
    try:
        script = compose(run, _facts(kernel, choice.variant), choice.launch, _blob_states(run, choice.launch))
    except Incomplete as reason:
        raise TpreportError(f"No script can be made for {kernel.name}: {reason}.") from reason
    write_unless_edited(path, render_with(script, template) if template else render(script))
    for digest in script.blobs:
        target = output / "blobs" / f"{digest}{run.blobs[digest].suffix}"
        if not target.exists():
            copy_blob(run.blobs[digest], target)
    return path, script


def _facts(kernel: Kernel, variant: Variant) -> VariantFacts:
    """Of one variant, without analysing the kernel's others."""
    stages = Stages(variant, skip=("source", "llir", "sass"))
    code = analyse_code(variant, stages)
    code.fingerprint = code_fingerprint(stages)
    alone = Kernel(kernel.name, kernel.slug, [variant])
    return kernel_facts(alone, Usage(), {variant.hash: code}).variants[0]


def _blob_states(run: Run, launch: Launch | None) -> dict[str, str]:
    if not launch or not launch.data:
        return {}
    digests = {data.blob for data in launch.data.values() if data.blob}
    return {digest: state(run, digest) for digest in digests}


def _one_kernel(run: Run, variant: str | None) -> Kernel:
    kernels = [one for one in run.kernels if not variant or any(_is_named(each, variant) for each in one.variants)]
    if not kernels:
        raise TpreportError(f"No variant's hash starts with {variant}; `tpreport info --json` lists them.")
    if len(kernels) > 1:
        names = [kernel.slug for kernel in kernels[:MOST_NAMED]]
        if len(kernels) > MOST_NAMED:
            names.append("…")
        raise TpreportError(f"{len(kernels)} kernels match. Give --kernel one of: {', '.join(names)}")
    if not kernels[0].variants:
        raise TpreportError(f"The logs hold no compilation of {kernels[0].name}, so there is no code to reproduce.")
    return kernels[0]


def _by_launch(kernel: Kernel, number: int, prefix: str | None) -> _Choice:
    runs = (one for one in kernel.launches.runs() if one.number <= number < one.number + one.count)
    launch = next(runs, None)
    if launch is None:
        raise TpreportError(
            f"{kernel.name} has {len(kernel.launches)} launches, numbered from 0; there is no launch {number}."
        )
    if launch.call.thinned:
        raise TpreportError(f"The log passed its budget, and kept no arguments of launch {number}.")
    variant = next((one for one in kernel.variants if one.hash == launch.call.variant), None)
    if variant is None:
        raise TpreportError(f"Launch {number} is of a variant that the logs do not hold.")
    if not _is_named(variant, prefix):
        raise TpreportError(f"Launch {number} is of another variant.")
    return _Choice(variant, structs.replace(launch, number=number, count=1))


def _by_variant(kernel: Kernel, use: Usage, prefix: str | None) -> _Choice:
    """By default a failure, or else the variant that was launched most outside autotuning."""

    def weight(variant: Variant) -> tuple[bool, int]:
        counts = use.variants.get(variant.hash)
        return bool(variant.error and not variant.trial), counts.real if counts else 0

    variant = max((one for one in kernel.variants if _is_named(one, prefix)), key=weight)
    example = use.variants[variant.hash].example if variant.hash in use.variants else None
    trials = (one for one in kernel.launches.runs() if one.call.variant == variant.hash)
    return _Choice(variant, example or next(trials, None))


def _is_named(variant: Variant, prefix: str | None) -> bool:
    return variant.id == prefix or variant.hash.startswith(prefix or "")
