"""Builds report.json's records from the facts and findings."""

from collections.abc import Iterable

from msgspec import structs

from tpreport.analysis.changes import KernelChange
from tpreport.analysis.facts import KernelFacts, VariantFacts
from tpreport.analysis.findings import SEVERITIES, Finding, run_findings, shared_memory_limit
from tpreport.analysis.report import (
    FORMAT,
    Environment,
    FindingSummary,
    KernelSummary,
    Report,
    RunFindingSummary,
    VariantSummary,
)
from tpreport.model import Run, Variant
from tpreport.wording import plural

__all__ = [
    "Environment",
    "FindingSummary",
    "KernelSummary",
    "Report",
    "VariantSummary",
    "environment_of",
    "kernel_summary",
    "report_of",
]


def kernel_summary(facts: KernelFacts, findings: list[Finding]) -> KernelSummary:
    kernel = facts.kernel
    variants = [_variant_summary(facts, one, findings) for one in facts.variants]
    used = [summary for summary in variants if summary.role != "trial"] or variants
    definition = next((one for variant in kernel.variants for one in variant.definitions), None)
    times = _known(summary.compile_ms for summary in variants)
    return KernelSummary(
        name=kernel.name,
        page=kernel.page,
        source=f"{definition.file}:{definition.line}" if definition else None,
        compile_ids=sorted({variant.compile_id for variant in kernel.variants if variant.compile_id}),
        launches=len(kernel.launches),
        trial_launches=facts.usage.trials.count,
        replayed_launches=facts.usage.replayed,
        thinned_launches=facts.usage.thinned,
        compile_ms=round(sum(times), 3) if times else None,
        registers=max(_known(summary.registers for summary in used), default=None),
        spills=max(_known(summary.spills for summary in used), default=None),
        spill_bytes=max(_known(summary.spill_bytes for summary in used), default=None),
        shared_bytes=max(_known(summary.shared_bytes for summary in used), default=None),
        occupancy=min(_known(summary.occupancy for summary in used), default=None),
        findings=list(map(_finding_summary, findings)),
        variants=variants,
    )


def _known[T](figures: Iterable[T | None]) -> list[T]:
    return [figure for figure in figures if figure is not None]


def _finding_summary(finding: Finding) -> FindingSummary:
    return FindingSummary(
        rule=finding.rule,
        severity=finding.severity,
        variant=finding.variant,
        message=finding.message,
        advice=finding.advice,
        lines=[f"{file}:{line}" for file, line in finding.places],
    )


def _run_finding_summary(finding: Finding) -> RunFindingSummary:
    shared = structs.asdict(_finding_summary(finding))
    return RunFindingSummary(**shared, detail=finding.detail, suspects=list(finding.suspects))


def _variant_summary(kernel: KernelFacts, facts: VariantFacts, findings: list[Finding]) -> VariantSummary:
    variant, used, use = facts.variant, facts.code.resources, facts.use
    return VariantSummary(
        hash=variant.hash,
        target=variant.target,
        role=facts.role,
        reasons=facts.reasons,
        launches=use.launches,
        trial_launches=use.trials,
        replayed_launches=use.replayed,
        error=_error(variant, findings),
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
        stages={name: counts._asdict() for name, counts in facts.code.stages.items()},
        reproducer=f"reproducers/{kernel.kernel.script_name(variant)}" if facts.has_script else None,
    )


def _error(variant: Variant, findings: list[Finding]) -> str | None:
    """A variant that is over the shared memory limit cannot launch, whether or not the log saw it fail."""
    if variant.error and not variant.error.interrupted:
        return f"{variant.error.type}: {variant.error.message}"
    for finding in findings:
        if finding.variant == variant.hash and finding.rule == shared_memory_limit.RULE.name:
            return finding.message
    return None


def environment_of(run: Run) -> Environment:
    variants = [variant for kernel in run.kernels for variant in kernel.variants]
    return Environment(
        versions=_versions(run, variants),
        targets=sorted({variant.target for variant in variants if variant.target}),
        gpus=sorted({process.gpu for process in run.processes if process.gpu}),
        ranks=sorted({process.rank for process in run.processes if process.rank is not None}),
        dry_targets=sorted({variant.target for variant in variants if variant.target and variant.dry}),
    )


def _versions(run: Run, variants: list[Variant]) -> dict[str, list[str]]:
    seen = {
        name: {process.versions[name] for process in run.processes if name in process.versions}
        for name in ("triton", "torch", "python")
    }
    for variant in variants:
        if version := variant.metadata.get("triton_version"):
            seen["triton"].add(str(version))
    return {name: sorted(versions) for name, versions in seen.items() if versions}


def report_of(
    run: Run, environment: Environment, kernels: list[KernelSummary], changes: list[KernelChange] | None = None
) -> Report:
    return Report(
        format=FORMAT,
        skipped_records=run.skipped_records,
        skipped=run.problems,
        notes=run.notes + _thinning_notes(kernels),
        environment=environment,
        findings=list(map(_run_finding_summary, run_findings(run))),
        kernels=sorted(kernels, key=_urgency),
        changes=changes,
    )


def _thinning_notes(kernels: list[KernelSummary]) -> list[str]:
    thinned = sum(kernel.thinned_launches for kernel in kernels)
    if not thinned:
        return []
    return [
        f"The log passed its budget, so {plural(thinned, 'launch')} in the middle of the run are counted but not "
        "described. --log-budget raises it."
    ]


def _urgency(kernel: KernelSummary) -> tuple[int, int]:
    """Kernels with errors first, then those with warnings, then the most launched."""
    worst = kernel.findings[0].severity if kernel.findings else "info"
    real_launches = kernel.launches - kernel.trial_launches
    return SEVERITIES.index(worst), -real_launches
