"""`tpreport diff`: what changed between two runs."""

from collections.abc import Sequence

from tpreport.analysis.changes import KernelChange
from tpreport.analysis.findings import findings, run_findings
from tpreport.analysis.survey import Survey, figures_only
from tpreport.compare.changes import compare
from tpreport.compare.tensors import compare_tensors
from tpreport.errors import TpreportError
from tpreport.model import Run


class Diff:
    def __init__(self, old: Run, new: Run, kernels: Sequence[str]) -> None:
        old.narrow(kernels)
        new.narrow(kernels)
        if not old.kernels and not new.kernels:
            raise TpreportError("No kernel in either run matches --kernel.")
        self._old = Survey(old, figures_only())
        self._new = Survey(new, figures_only())
        self.changes: list[KernelChange] = compare(self._old, self._new)

    def add_tensors(self, atol: float, rtol: float) -> int:
        """Adds the saved tensors that differ to `changes`, and returns how many were compared."""
        return compare_tensors(self._old, self._new, self.changes, atol, rtol)

    def severities(self) -> set[str]:
        """Of the new run's findings."""
        found = run_findings(self._new.run)
        for kernel in self._new.run.kernels:
            found += findings(self._new.facts(kernel))
        return {finding.severity for finding in found}
