"""The records of report.json, which the index, `tpreport info` and job summaries also show."""

from msgspec import Struct, json

from tpreport.analysis.changes import KernelChange
from tpreport.model import Problem

FORMAT = 1


class VariantSummary(Struct):
    hash: str
    target: str | None
    role: str
    reasons: list[str]
    launches: int
    trial_launches: int
    replayed_launches: int
    error: str | None
    compile_ms: float | None
    registers: int | None
    local_bytes: int | None
    spills: bool | None
    spill_bytes: int | None
    shared_bytes: int | None
    num_warps: int | None
    resident_blocks: int | None
    occupancy: float | None
    gpu_us: float | None  # the mean of the timed launches
    stages: dict[str, dict[str, int]]
    reproducer: str | None


class FindingSummary(Struct):
    rule: str
    severity: str
    variant: str | None
    message: str
    advice: str
    lines: list[str]


class SuspectKernel(Struct, frozen=True):
    """A kernel's launches that could be the cause of a fault. They are numbered as on its page."""

    name: str
    page: str
    launches: int
    first: int
    last: int

    @property
    def numbers(self) -> str:
        if self.launches == 1:
            return f"1 launch, number {self.first}"
        return f"{self.launches:,} launches, numbers {self.first} to {self.last}"


class RunFindingSummary(FindingSummary):
    """A finding that belongs to no one kernel."""

    detail: str
    suspects: list[SuspectKernel]


class KernelSummary(Struct):
    """The kernel's own figures are the worst among its variants, losing autotune configs aside."""

    name: str
    page: str
    source: str | None
    compile_ids: list[str]  # torch.compile's
    launches: int
    trial_launches: int
    replayed_launches: int
    thinned_launches: int  # of which the log kept only the number
    compile_ms: float | None
    registers: int | None
    spills: bool | None
    spill_bytes: int | None
    shared_bytes: int | None
    occupancy: float | None
    findings: list[FindingSummary]
    variants: list[VariantSummary]

    @property
    def rules(self) -> dict[str, str]:
        """Each rule that fired, with its worst severity."""
        worst: dict[str, str] = {}
        for finding in self.findings:  # the most severe come first
            worst.setdefault(finding.rule, finding.severity)
        return worst


class Environment(Struct):
    versions: dict[str, list[str]]
    targets: list[str]
    gpus: list[str]
    ranks: list[int]
    dry_targets: list[str]  # compiled for without a GPU: their launches did not run


class Report(Struct):
    format: int
    skipped_records: int
    skipped: list[Problem]
    notes: list[str]
    environment: Environment
    findings: list[RunFindingSummary]
    kernels: list[KernelSummary]
    changes: list[KernelChange] | None = None  # against the baseline, if there is one

    def count(self, *severities: str) -> int:
        return sum(finding.severity in severities for finding in self.all_findings())

    def all_findings(self) -> list[FindingSummary]:
        return [*self.findings, *(finding for kernel in self.kernels for finding in kernel.findings)]

    def to_json(self) -> bytes:
        return json.format(json.encode(self), indent=1) + b"\n"
