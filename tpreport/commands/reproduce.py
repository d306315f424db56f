"""`tpreport reproduce`: the script for any one launch or variant, with its blobs."""

from pathlib import Path

from tpreport.analysis.code import analyse_code
from tpreport.analysis.facts import kernel_facts
from tpreport.analysis.usage import Usage, usage
from tpreport.errors import TpreportError
from tpreport.ir.stages import Stages
from tpreport.logs.blobs import copy_blob, state
from tpreport.model import Kernel, Launch, Run, Variant
from tpreport.reproducer.rendering import render, render_with
from tpreport.reproducer.script import NO_SCRIPT, Script, code_fingerprint, compose


def reproduce(
    run: Run, output: Path, launch: int | None, variant: str | None, template: Path | None
) -> tuple[Path, Script]:
    kernel = _one_kernel(run, variant)
    chosen, example = (
        _by_launch(kernel, launch, variant)
        if launch is not None
        else _by_variant(kernel, usage(kernel, run.stacks), variant)
    )
    stages = Stages(chosen, skip=("source", "llir", "sass"))
    code = analyse_code(chosen, stages)
    code.fingerprint = code_fingerprint(stages)
    facts = kernel_facts(Kernel(kernel.name, kernel.slug, [chosen]), Usage(), {chosen.hash: code}).variants[0]
    digests = {data.blob for data in ((example and example.data) or {}).values() if data.blob}
    try:
        script = compose(run, facts, example, {digest: state(run, digest) for digest in digests})
    except NO_SCRIPT as reason:
        raise TpreportError(f"No script can be made for {kernel.name}: {reason}.") from reason
    text = render_with(script, template) if template else render(script)
    output.mkdir(parents=True, exist_ok=True)
    path = output / kernel.script_name(chosen).replace(".py", ".py" if launch is None else f"-launch{launch}.py")
    if path.exists() and path.read_bytes() != text.encode():
        raise TpreportError(f"{path} exists and differs; it may hold your edits. Move it, or choose another folder.")
    path.write_bytes(text.encode())
    for digest in script.blobs:
        target = output / "blobs" / f"{digest}{run.blobs[digest].suffix}"
        if not target.exists():
            copy_blob(run.blobs[digest], target)
    return path, script


def _one_kernel(run: Run, variant: str | None) -> Kernel:
    kernels = [one for one in run.kernels if not variant or any(_is_named(each, variant) for each in one.variants)]
    if not kernels:
        raise TpreportError(f"No variant's hash starts with {variant}; `tpreport info --json` lists them.")
    if len(kernels) > 1:
        names = ", ".join(kernel.slug for kernel in kernels[:8])
        raise TpreportError(f"{len(kernels)} kernels match. Give --kernel one of: {names}{', …' * (len(kernels) > 8)}")
    if not kernels[0].variants:
        raise TpreportError(f"The logs hold no compilation of {kernels[0].name}, so there is no code to reproduce.")
    return kernels[0]


def _by_launch(kernel: Kernel, number: int, prefix: str | None) -> tuple[Variant, Launch | None]:
    launch = next((one for one in kernel.launches if one.number == number), None)
    if launch is None:
        raise TpreportError(
            f"{kernel.name} has {len(kernel.launches)} launches, numbered from 0; there is no launch {number}."
        )
    variant = next((one for one in kernel.variants if one.hash == launch.call.variant), None)
    if variant is None or not _is_named(variant, prefix):
        raise TpreportError(
            f"Launch {number} is of {'another variant' if variant else 'a variant that the logs do not hold'}."
        )
    return variant, launch


def _by_variant(kernel: Kernel, use: Usage, prefix: str | None) -> tuple[Variant, Launch | None]:
    """By default a failure, or else the variant that was launched most outside autotuning."""

    def weight(variant: Variant) -> tuple[bool, int]:
        counts = use.variants.get(variant.hash)
        return bool(variant.error and not variant.trial), counts.real if counts else 0

    variant = max((one for one in kernel.variants if _is_named(one, prefix)), key=weight)
    example = use.variants[variant.hash].example if variant.hash in use.variants else None
    return variant, example or next((one for one in kernel.launches if one.call.variant == variant.hash), None)


def _is_named(variant: Variant, prefix: str | None) -> bool:
    return variant.id == prefix or variant.hash.startswith(prefix or "")
