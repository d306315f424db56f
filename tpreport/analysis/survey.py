"""Analyses a whole run on all cores."""

from collections.abc import Callable

from tpreport import parallel
from tpreport.analysis.code import Code, analyse_code
from tpreport.analysis.facts import KernelFacts, kernel_facts
from tpreport.analysis.usage import Usage, usage
from tpreport.ir.stages import EXPLORER_ONLY, Stages
from tpreport.model import Kernel, Run, Variant
from tpreport.progress import Progress, silent


def figures_only(skip: tuple[str, ...] = EXPLORER_ONLY) -> Callable[[Variant], Code]:
    """A study that writes nothing."""
    return lambda variant: analyse_code(variant, Stages(variant, skip))


class Survey:
    """Each variant and each launch history is a job of its own, so one large kernel spreads too."""

    def __init__(self, run: Run, study: Callable[[Variant], Code], progress: Progress = silent) -> None:
        self.run = run
        self.codes: dict[str, Code] = {}
        self.usages: dict[str, Usage] = {}
        jobs: list[Kernel | Variant] = []
        for kernel in run.kernels:
            jobs += [kernel, *kernel.variants]

        def work(job: Kernel | Variant) -> Usage | Code:
            if isinstance(job, Kernel):
                return usage(job, run.stacks)
            return study(job)

        results = parallel.spread(work, jobs)
        for done, (job, result) in enumerate(zip(jobs, results, strict=True), 1):
            if isinstance(job, Kernel) and isinstance(result, Usage):
                self.usages[job.slug] = result
            elif isinstance(job, Variant) and isinstance(result, Code):
                self.codes[job.hash] = result
            progress("Analysing", done, len(jobs))

    def facts(self, kernel: Kernel) -> KernelFacts:
        return kernel_facts(kernel, self.usages[kernel.slug], self.codes)
