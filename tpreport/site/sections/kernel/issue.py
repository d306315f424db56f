"""The text of a bug report about one kernel."""

from msgspec import Struct

from tpreport.analysis.findings import Finding, run_findings
from tpreport.analysis.summary import Environment
from tpreport.file_names import base_name
from tpreport.model.values import clip
from tpreport.site.context import KernelPage
from tpreport.site.markdown import fenced, verbatim, without_code_spans
from tpreport.site.rendering import render_markdown
from tpreport.site.sections.text import listed

MOST_FINDINGS = 10
# Together these stay under GitHub's limit of 65,536 characters.
LONGEST_DETAIL = 12_000
LONGEST_SCRIPT = 45_000


class FindingLine(Struct):
    rule: str
    severity: str
    message: str


class Issue(Struct, kw_only=True):
    """Text from the logs is already escaped or fenced."""

    kernel: str
    findings: list[FindingLine]
    detail: str = ""
    script: str = ""
    attachment: str = ""  # the name of a script that is too long to paste
    triton: str
    torch: str
    gpus: str
    targets: str
    page: str


def issue_text(page: KernelPage) -> str:
    return render_markdown("issue.md.jinja", build(page))


def build(page: KernelPage) -> Issue:
    where = page.site.environment
    findings = _findings(page)
    issue = Issue(
        kernel=verbatim(clip(page.summary.name)),
        findings=[
            FindingLine(finding.rule, finding.severity, verbatim(without_code_spans(finding.message)))
            for finding in findings[:MOST_FINDINGS]
        ],
        triton=verbatim(listed(where.versions.get("triton", ["unknown"]))),
        torch=verbatim(listed(where.versions.get("torch", ["unknown"]))),
        gpus=verbatim(_gpus(where)),
        targets=verbatim(listed(where.targets)),
        page=page.summary.page,
    )
    if detail := next((finding.detail for finding in findings if finding.detail), None):
        issue.detail = fenced(detail[-LONGEST_DETAIL:])  # a traceback ends with the cause
    if reproducer := next((one for one in page.reproducers if one.script), None):
        if len(reproducer.text) < LONGEST_SCRIPT:
            issue.script = fenced(reproducer.text, "python")
        else:
            issue.attachment = verbatim(base_name(reproducer.path))
    return issue


def _findings(page: KernelPage) -> list[Finding]:
    """The kernel's own, and the run's errors apart from those that suspect only other kernels."""
    of_run = [finding for finding in run_findings(page.site.run) if _concerns(finding, page.summary.page)]
    return sorted(page.findings + of_run, key=lambda finding: finding.severity != "error")


def _concerns(finding: Finding, page: str) -> bool:
    is_cleared = finding.suspects and all(suspect.page != page for suspect in finding.suspects)
    return finding.severity == "error" and not is_cleared


def _gpus(where: Environment) -> str:
    if where.gpus:
        return listed(where.gpus)
    return "none" if where.dry_targets else "model not recorded"
