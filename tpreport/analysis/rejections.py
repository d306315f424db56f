"""Tells a config that a tuner tried and rejected from an error that the program did not recover from."""

from collections.abc import Iterable
from typing import NamedTuple

from tpreport.analysis.declarations import is_inductors
from tpreport.analysis.usage import Usage
from tpreport.model import Failure, Kernel, Launch, Variant

# The errors after which each autotuner tries its next config. Any other ends the program.
_TRITON_SURVIVES = ("OutOfResources", "CompileTimeAssertionFailure", "PTXASError")
_INDUCTOR_SURVIVES = ("OutOfResources", "OutOfMemoryError", "PTXASError")

# Inductor fills this in when it puts a kernel into the program.
_UNNAMED = "Placeholder.DESCRIPTIVE_NAME"


class _Job(NamedTuple):
    """What the configs that are tried for one call have in common."""

    process: str | None
    test: str | None
    target: str | None
    arguments: tuple[object, ...]


def is_only_for_timing(variant: Variant) -> bool:
    """A template or a fusion that max-autotune weighs. It writes the winner out again, as another kernel.

    The source tells this in whichever thread or process the candidate was compiled.
    """
    return is_inductors(variant) and _UNNAMED in variant.definitions[0].decorators


def rejected(kernel: Kernel, usage: Usage) -> set[str]:
    """The hashes of the failed variants that some tuner passed over."""
    found = set()
    unexplained: list[tuple[Variant, Failure]] = []
    working_files = _files_that_launched(kernel, usage)
    for variant in kernel.variants:
        error = variant.error
        if not error or error.type == "crash" or error.interrupted or error.lacks_allocator:
            continue
        if _known_tuner_survived(variant, error, working_files):
            found.add(variant.hash)
        elif not is_inductors(variant):
            unexplained.append((variant, error))
    return found | _replaced(kernel, usage, unexplained)


def _known_tuner_survived(variant: Variant, error: Failure, working_files: set[str]) -> bool:
    if is_only_for_timing(variant):
        return True
    if is_inductors(variant):  # each generated file has one kernel, with all of its configs
        return error.type in _INDUCTOR_SURVIVES and (variant.trial or variant.definitions[0].file in working_files)
    return variant.trial and error.type in _TRITON_SURVIVES


def _files_that_launched(kernel: Kernel, usage: Usage) -> set[str]:
    launched = [variant for variant in kernel.variants if variant.hash in usage.variants]
    return {variant.definitions[0].file for variant in launched if variant.definitions}


def _replaced(kernel: Kernel, usage: Usage, failures: list[tuple[Variant, Failure]]) -> set[str]:
    """Any other tuner shows by what it does: after the failure, it launches another config for the same job."""
    if not failures:
        return set()
    launches: Iterable[Launch]
    if any(error.test for _, error in failures):
        launches = kernel.launches.runs()
    else:
        launches = [launch for use in usage.variants.values() for launch in use.latest.values()]
    last_times = _last_times(kernel, launches)
    found = set()
    for variant, error in failures:
        last = last_times.get(_Job(error.process, error.test, variant.target, _arguments(variant)))
        if last is not None and error.time is not None and last > error.time:
            found.add(variant.hash)
    return found


def _last_times(kernel: Kernel, launches: Iterable[Launch]) -> dict[_Job, float]:
    working = {variant.hash: variant for variant in kernel.variants if not variant.error}
    arguments = {digest: _arguments(variant) for digest, variant in working.items()}
    times: dict[_Job, float] = {}
    for launch in launches:
        variant = working.get(launch.call.variant or "")
        if variant and launch.time is not None and not launch.call.trial:
            job = _Job(launch.process, launch.call.test, variant.target, arguments[variant.hash])
            times[job] = max(launch.time, times.get(job, launch.time))
    return times


def _arguments(variant: Variant) -> tuple[object, ...]:
    """What a config cannot change: types and alignments. It may change the block in a descriptor's type."""
    return tuple((leaf.type.partition("[")[0], leaf.attributes) for leaf in variant.leaves)
