"""Finds the launches that could have caused a GPU fault.

A fault is reported at some later call, and the log does not say when the program waited for the GPU. So without
proof, each launch that the process made before it met the fault is a suspect.
"""

from msgspec import structs

from tpreport.logs.lives import Fault
from tpreport.model import GpuFault, Kernel, Launches, Process, Suspect


def file_fault(fault: Fault, process: Process, kernels: list[Kernel]) -> GpuFault | None:
    """Tell each kernel that is a suspect. Returns the fault, unless it is proven to be one kernel's."""
    found = GpuFault(fault.error, fault.traceback, process.id, process.rank, fault.test, elsewhere=fault.elsewhere)
    if fault.elsewhere:
        return found
    suspects = [(kernel, suspect) for kernel in kernels if (suspect := _suspect(kernel, process.id, fault.time))]
    for kernel, suspect in suspects:
        if any(variant.hash == fault.variant for variant in kernel.variants):
            kernel.endings.append(structs.replace(suspect, proof=structs.replace(found, variant=fault.variant)))
            return None
    for kernel, suspect in suspects:
        kernel.endings.append(suspect)
    return structs.replace(found, launches=sum(suspect.count for _, suspect in suspects))


def _suspect(kernel: Kernel, process: str, until: float | None) -> Suspect | None:
    """A kernel's launches are numbered process by process, so those of one process are consecutive."""
    first = 0
    for batch in kernel.launches.batches:
        if batch.process == process:
            break
        first += batch.count
    own = Launches([batch for batch in kernel.launches.batches if batch.process == process])
    count = len(own)
    latest = max((batch.end or 0 for batch in own.batches), default=0)
    if until is not None and latest > until:
        earlier = [launch for launch in own.runs() if launch.time is not None and launch.time <= until]
        count = sum(launch.count for launch in earlier)
        latest = max((launch.time or 0 for launch in earlier), default=0)
    return Suspect(process, first, count, latest) if count else None
