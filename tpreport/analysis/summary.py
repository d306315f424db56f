"""The figures of report.json, which the index, `tpreport info` and job summaries also show."""

from typing import Any

from msgspec import Struct, json

from tpreport.analysis.changes import KernelChange
from tpreport.analysis.facts import KernelFacts, VariantFacts
from tpreport.analysis.findings import Finding
from tpreport.model import Problem, Run


class VariantSummary(Struct):
    hash: str
    target: str | None
    role: str
    reasons: list[str]
    launches: int
    trial_launches: int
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


class KernelSummary(Struct):
    """The kernel's own figures are the worst among its variants, losing autotune configs aside."""

    name: str
    page: str
    source: str | None
    compile_ids: list[str]  # torch.compile's
    launches: int
    trial_launches: int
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
        return {
            finding.rule: next(f.severity for f in self.findings if f.rule == finding.rule) for finding in self.findings
        }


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
    kernels: list[KernelSummary]
    changes: list[KernelChange] | None = None  # against the baseline, if there is one

    def count(self, *severities: str) -> int:
        return sum(finding.severity in severities for kernel in self.kernels for finding in kernel.findings)

    def to_json(self) -> bytes:
        return json.format(json.encode(self), indent=1) + b"\n"


def kernel_summary(facts: KernelFacts, findings: list[Finding]) -> KernelSummary:
    kernel = facts.kernel
    variants = [_variant_summary(facts, one, findings) for one in facts.variants]
    used = [summary for summary in variants if summary.role != "trial"] or variants

    def known(field: str, among: list[VariantSummary] = used) -> list[Any]:
        return [value for summary in among if (value := getattr(summary, field)) is not None]

    definition = next((one for variant in kernel.variants for one in variant.definitions), None)
    times = known("compile_ms", variants)
    return KernelSummary(
        name=kernel.name,
        page=f"kernels/{kernel.slug}.html",
        source=f"{definition.file}:{definition.line}" if definition else None,
        compile_ids=sorted({variant.compile_id for variant in kernel.variants if variant.compile_id}),
        launches=len(kernel.launches),
        trial_launches=facts.usage.trials.count,
        compile_ms=round(sum(times), 3) if times else None,
        registers=max(known("registers"), default=None),
        spills=max(known("spills"), default=None),
        spill_bytes=max(known("spill_bytes"), default=None),
        shared_bytes=max(known("shared_bytes"), default=None),
        occupancy=min(known("occupancy"), default=None),
        findings=[
            FindingSummary(
                f.rule, f.severity, f.variant, f.message, f.advice, [f"{file}:{line}" for file, line in f.places]
            )
            for f in findings
        ],
        variants=variants,
    )


def _variant_summary(kernel: KernelFacts, facts: VariantFacts, findings: list[Finding]) -> VariantSummary:
    variant, used, use = facts.variant, facts.code.resources, facts.use
    failures = (f.message for f in findings if f.variant == variant.hash and f.rule == "shared-memory-limit")
    return VariantSummary(
        hash=variant.hash,
        target=variant.target,
        role=facts.role,
        reasons=facts.reasons,
        launches=use.launches,
        trial_launches=use.trials,
        error=f"{variant.error.type}: {variant.error.message}" if variant.error else next(failures, None),
        compile_ms=variant.compile_ms and round(variant.compile_ms, 3),
        registers=used.registers,
        local_bytes=used.local_bytes,
        spills=used.spills,
        spill_bytes=used.spill_bytes,
        shared_bytes=used.shared_bytes,
        num_warps=used.num_warps,
        resident_blocks=used.occupancy.blocks if used.occupancy else None,
        occupancy=used.occupancy.fraction if used.occupancy else None,
        gpu_us=round(use.gpu_us / use.timed, 3) if use.timed else None,
        stages={name: {"lines": lines, "mapped_lines": mapped} for name, (lines, mapped) in facts.code.stages.items()},
        reproducer=f"reproducers/{kernel.kernel.script_name(variant)}" if facts.has_script else None,
    )


def environment_of(run: Run) -> Environment:
    variants = [variant for kernel in run.kernels for variant in kernel.variants]
    pairs = {pair for process in run.processes for pair in process.versions.items()}
    pairs |= {("triton", str(version)) for variant in variants if (version := variant.metadata.get("triton_version"))}
    names = [name for name in ("triton", "torch", "python") if name in dict(pairs)]
    return Environment(
        {name: sorted(version for key, version in pairs if key == name) for name in names},
        sorted({variant.target for variant in variants if variant.target}),
        sorted({process.gpu for process in run.processes if process.gpu}),
        sorted({process.rank for process in run.processes if process.rank is not None}),
        sorted({variant.target for variant in variants if variant.target and variant.dry}),
    )


def report_of(
    run: Run, environment: Environment, kernels: list[KernelSummary], changes: list[KernelChange] | None = None
) -> Report:
    """Kernels with errors first, then those with warnings, then the most launched."""

    def order(kernel: KernelSummary) -> tuple[int, int]:
        worst = kernel.findings[0].severity if kernel.findings else ""
        return {"error": 0, "warning": 1}.get(worst, 2), kernel.trial_launches - kernel.launches

    return Report(
        1,
        run.skipped_records,
        run.problems,
        run.notes,
        environment,
        sorted(kernels, key=order),
        changes,
    )
