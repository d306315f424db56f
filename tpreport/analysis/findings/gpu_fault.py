"""A fault that the GPU reported. It is a kernel's finding only where there is proof."""

from collections.abc import Iterator

from tpreport.analysis.facts import KernelFacts
from tpreport.analysis.findings.rule import Finding, Rule, first_few
from tpreport.analysis.report import SuspectKernel
from tpreport.model import GpuFault, Run
from tpreport.model.values import clip
from tpreport.wording import plural

_MOST_NAMED = 4
_LONGEST_NAME = 60


def check_kernel(facts: KernelFacts) -> Iterator[Finding]:
    for suspect in facts.kernel.endings:
        if fault := suspect.proof:
            yield Finding(
                RULE.name,
                "error",
                f"{_headline(fault)} Launch {suspect.last} of this kernel raised it while launches were blocking.",
                "Check that launch's masks and indices. Its reproducer repeats it; if the addresses depend on a "
                "tensor's values, record with `--blobs --blob-launches 0`.",
                variant=fault.variant,
                detail=fault.traceback,
            )


def check_run(run: Run) -> Iterator[Finding]:
    for fault in run.faults:
        if fault.elsewhere:
            message = "Launches were blocking, and it was not a Triton launch that raised it."
            advice = "Look at the call that the traceback ends in, unless the program caught an earlier GPU error."
            suspects: tuple[SuspectKernel, ...] = ()
        else:
            suspects = _suspects(run, fault)
            message = _possible_causes(fault, suspects)
            advice = f"Record again with `{_blocking_variable(fault)}`, so that the call at fault raises the error."
        yield Finding(
            RULE.name, "error", f"{_headline(fault)} {message}", advice, detail=fault.traceback, suspects=suspects
        )


def _headline(fault: GpuFault) -> str:
    places = []
    if fault.rank is not None:
        places.append(f"on rank {fault.rank}")
    if fault.test:
        places.append(f"in `{clip(fault.test)}`")
    error = clip(fault.error).rstrip(".")
    return f"{error} ({', '.join(places)})." if places else f"{error}."


def _suspects(run: Run, fault: GpuFault) -> tuple[SuspectKernel, ...]:
    """The one launched last comes first."""
    found = [(kernel, one) for kernel in run.kernels for one in kernel.endings if one.process == fault.process]
    found.sort(key=lambda pair: pair[1].latest, reverse=True)
    return tuple(SuspectKernel(kernel.name, kernel.page, one.count, one.first, one.last) for kernel, one in found)


def _possible_causes(fault: GpuFault, suspects: tuple[SuspectKernel, ...]) -> str:
    if not fault.launches:
        return "No launch was recorded before it, so the cause is a kernel that was not, such as one of torch's own."
    causes = [f"`{clip(suspect.name, _LONGEST_NAME)}` ({suspect.numbers})" for suspect in suspects]
    if left_out := fault.launches - sum(suspect.launches for suspect in suspects):
        causes.append(f"{plural(left_out, 'launch')} of kernels that this report leaves out")
    return (
        f"The GPU reports errors late, so the cause may be any earlier launch: {first_few(causes, _MOST_NAMED, ', ')}"
        ", or a kernel that was not recorded, such as one of torch's own."
    )


def _blocking_variable(fault: GpuFault) -> str:
    return "AMD_SERIALIZE_KERNEL=3" if "HIP" in fault.error else "CUDA_LAUNCH_BLOCKING=1"


RULE = Rule("gpu-fault", check_kernel=check_kernel, check_run=check_run)
