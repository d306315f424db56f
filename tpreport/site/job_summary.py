"""The Markdown for a CI job's page."""

from msgspec import Struct

from tpreport.analysis.changes import Change, KernelChange
from tpreport.analysis.summary import KernelSummary, Report
from tpreport.model.values import clip
from tpreport.site.markdown import verbatim, without_code_spans
from tpreport.site.rendering import render_markdown
from tpreport.site.sections.text import figure
from tpreport.wording import duration, plural, size

MOST_KERNELS = 50
MOST_FINDINGS = 3  # of each kernel
MOST_RUN_FINDINGS = 10
MOST_REGRESSIONS = 4  # of each kernel
LONGEST_NAME = 80


class FindingLine(Struct):
    rule: str
    severity: str
    kernel: str  # empty for a finding of the run
    message: str


class JobSummary(Struct, kw_only=True):
    """Text from the logs is already escaped."""

    totals: str
    tensor_size: str  # empty if the report holds no tensor data
    dry_targets: str
    findings: list[FindingLine]
    changes: list[str] | None  # None without a baseline
    rows: list[list[str]]
    more_kernels: int


def job_summary(report: Report, tensor_bytes: int) -> str:
    return render_markdown("summary.md.jinja", build(report, tensor_bytes))


def build(report: Report, tensor_bytes: int) -> JobSummary:
    shown = report.kernels[:MOST_KERNELS]
    totals = [
        plural(len(report.kernels), "kernel"),
        plural(sum(kernel.launches for kernel in report.kernels), "launch"),
        plural(report.count("error"), "error"),
        plural(report.count("warning"), "warning"),
        plural(report.skipped_records, "skipped record"),
    ]
    return JobSummary(
        totals=", ".join(totals),
        tensor_size=size(tensor_bytes) if tensor_bytes else "",
        dry_targets=verbatim(", ".join(report.environment.dry_targets)),
        findings=_run_findings(report) + [line for kernel in shown for line in _findings(kernel)],
        changes=None if report.changes is None else list(map(_change, report.changes[:MOST_KERNELS])),
        rows=list(map(_row, shown)),
        more_kernels=len(report.kernels) - len(shown),
    )


def _run_findings(report: Report) -> list[FindingLine]:
    """With their advice, as no kernel's page has it."""
    lines = []
    for finding in report.findings[:MOST_RUN_FINDINGS]:
        text = finding.message if finding.severity == "info" else f"{finding.message} {finding.advice}"
        lines.append(FindingLine(finding.rule, finding.severity, "", verbatim(without_code_spans(text))))
    return lines


def _findings(kernel: KernelSummary) -> list[FindingLine]:
    serious = [finding for finding in kernel.findings if finding.severity != "info"]
    return [
        FindingLine(finding.rule, finding.severity, _name(kernel.name), verbatim(without_code_spans(finding.message)))
        for finding in serious[:MOST_FINDINGS]
    ]


def _change(change: KernelChange) -> str:
    regressions = map(_regression, change.regressions[:MOST_REGRESSIONS])
    return "; ".join([f"{_name(change.name)}: {change.status}", *regressions])


def _regression(change: Change) -> str:
    return f"**{verbatim(change.what)} {verbatim(change.old)} → {verbatim(change.new)}**"


def _row(kernel: KernelSummary) -> list[str]:
    return [
        _name(kernel.name),
        figure(kernel.launches),
        str(len(kernel.variants)),
        duration(kernel.compile_ms),
        figure(kernel.registers),
        figure(kernel.spill_bytes),
        size(kernel.shared_bytes),
    ]


def _name(name: str) -> str:
    return verbatim(clip(name, LONGEST_NAME))
