"""What the commands print. Text from a log never reaches the terminal with its control characters."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

from tpreport.progress import Progress, silent
from tpreport.wording import duration, plural, printable, size

if TYPE_CHECKING:
    from tpreport.analysis.changes import Change, KernelChange, VariantChange
    from tpreport.analysis.summary import KernelSummary, Report
    from tpreport.commands.build import Built
    from tpreport.model import Problem

MOST_PROBLEMS = 20
REDRAW_SECONDS = 0.1
HEADINGS = ("launches", "variants", "compile", "registers", "spills", "shared", "occupancy")


def say(text: str, error: bool = False) -> None:
    print(printable(text), file=sys.stderr if error else sys.stdout)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    # No refresh thread: workers are forked while the bar is up.
    with Bar(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task("Reading", total=None)
        drawn = 0.0

        def advance(step: str, done: int, total: int | None) -> None:
            nonlocal drawn
            if monotonic() - drawn > REDRAW_SECONDS:
                bar.update(task, description=step, completed=done, total=total, refresh=True)
                drawn = monotonic()

        yield advance


def show_losses(problems: "list[Problem]", count: int, warnings: list[str]) -> None:
    for problem in problems[:MOST_PROBLEMS]:
        say(f"skipped {problem}", error=True)
    if count > MOST_PROBLEMS:
        say(f"skipped {count - MOST_PROBLEMS:,} more records", error=True)
    for warning in warnings:
        say(f"warning: {warning}", error=True)


def show_built(built: "Built", error: bool = False) -> None:
    show_losses(built.skipped, built.report.skipped_records, built.warnings)
    say(_built_line(built), error)


def _built_line(built: "Built") -> str:
    report = built.report
    parts = [
        plural(len(report.kernels), "kernel"),
        plural(sum(len(kernel.variants) for kernel in report.kernels), "variant"),
        plural(sum(kernel.launches for kernel in report.kernels), "launch"),
    ]
    troubles = {
        "error": report.count("error"),
        "warning": report.count("warning"),
        "skipped record": report.skipped_records,
    }
    parts += [plural(count, noun) for noun, count in troubles.items() if count]
    if report.changes is not None:
        parts.append(plural(_kernels_among(report.changes), "changed kernel"))
    if built.tensor_bytes:
        parts.append(f"{size(built.tensor_bytes)} of real tensor data")
    return f"{', '.join(parts)} ({size(built.bytes)}): {built.path}"


def show_report(report: "Report") -> None:
    rows = [HEADINGS, *map(_figures, report.kernels)]
    names = ["kernel", *(kernel.name for kernel in report.kernels)]
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row, name in zip(rows, names):
        cells = [cell.rjust(width) for cell, width in zip(row, widths)]
        say("  ".join([*cells, name]))

    remarks = []
    for of_run in report.findings:
        remarks.append(f"{of_run.severity}: [{of_run.rule}] {of_run.message}")
        if of_run.severity != "info":
            remarks.append(f"  Try: {of_run.advice}")
    remarks += [
        f"{finding.severity}: {kernel.name}: [{finding.rule}] {finding.message}"
        for kernel in report.kernels
        for finding in kernel.findings
    ]
    remarks += [f"note: {note}" for note in report.notes]
    remarks += [f"note: launches for {target} did not run." for target in report.environment.dry_targets]
    if remarks:
        say("")
    for remark in remarks:
        say(remark)


def _figures(kernel: "KernelSummary") -> tuple[str, ...]:
    """In the order of HEADINGS."""
    return (
        f"{kernel.launches:,}",
        str(len(kernel.variants)),
        duration(kernel.compile_ms),
        str(kernel.registers or "unknown"),
        _spills(kernel),
        size(kernel.shared_bytes),
        "unknown" if kernel.occupancy is None else f"{kernel.occupancy:.0%}",
    )


def _spills(kernel: "KernelSummary") -> str:
    if kernel.spills is None:
        return "unknown"
    if kernel.spill_bytes:
        return size(kernel.spill_bytes)
    return "yes" if kernel.spills else "no"


def show_changes(changes: "list[KernelChange]", ir_diffs: bool) -> None:
    if not changes:
        say("No change.")
        return
    for kernel in changes:
        say(f"{kernel.status}: {kernel.name}")
        _show_indented([*map(_change_line, kernel.changes), *kernel.source_diff.splitlines()], depth=1)
        for variant in kernel.variants:
            _show_variant_change(variant, ir_diffs)
    regressions = sum(len(kernel.regressions) for kernel in changes)
    say(f"{plural(_kernels_among(changes), 'kernel')} changed, {plural(regressions, 'regression')}.")


def _kernels_among(changes: "list[KernelChange]") -> int:
    return sum(1 for change in changes if change.is_of_a_kernel)


def _show_variant_change(variant: "VariantChange", ir_diffs: bool) -> None:
    say(f"  variant {' → '.join(variant.ids)} {variant.status}")
    lines = list(map(_change_line, variant.changes))
    if ir_diffs:
        lines += variant.ir_diff.splitlines()
    elif variant.ir_diff:
        lines.append("TTGIR differs; --ir shows how")
    _show_indented(lines, depth=2)


def _change_line(change: "Change") -> str:
    line = f"{change.what}: {change.old} → {change.new}"
    return f"{line}  (regression)" if change.regression else line


def _show_indented(lines: list[str], depth: int) -> None:
    for line in lines:
        say("  " * depth + line)
