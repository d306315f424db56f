"""What the commands print. Text from a log never reaches the terminal with its control characters."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tpreport.wording import duration, plural, size

if TYPE_CHECKING:
    from tpreport.compare.changes import Change, KernelChange
    from tpreport.logs.reader import Progress
    from tpreport.model import Problem
    from tpreport.site.build import Built
    from tpreport.site.summary import Report

MOST_PROBLEMS = 20


def say(text: str, error: bool = False) -> None:
    plain = (
        "".join(char if char.isprintable() else repr(char)[1:-1] for char in text) if not text.isprintable() else text
    )
    print(plain, file=sys.stderr if error else sys.stdout)


@contextmanager
def progress_bar() -> "Iterator[Progress | None]":
    if not sys.stderr.isatty():
        yield None
        return
    from time import monotonic

    from rich.console import Console
    from rich.progress import Progress as Bar

    # No refresh thread: workers are forked while the bar is up.
    with Bar(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task, drawn = bar.add_task("Reading", total=None), 0.0

        def advance(step: str, done: int, total: int | None) -> None:
            nonlocal drawn
            if monotonic() - drawn > 0.1:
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


def built_line(built: "Built") -> str:
    report = built.report
    parts = [plural(len(report.kernels), "kernel"), plural(sum(len(one.variants) for one in report.kernels), "variant")]
    parts.append(plural(sum(one.launches for one in report.kernels), "launch"))
    counts = {
        "error": report.count("error"),
        "warning": report.count("warning"),
        "skipped record": report.skipped_records,
    }
    parts += [plural(count, noun) for noun, count in counts.items() if count]
    if report.changes is not None:
        parts.append(plural(len(report.changes), "changed kernel"))
    if built.tensor_bytes:
        parts.append(f"{size(built.tensor_bytes)} of real tensor data")
    return f"{', '.join(parts)} ({size(built.bytes)}): {built.path}"


def show_built(built: "Built", error: bool = False) -> None:
    show_losses(built.skipped, built.report.skipped_records, built.warnings)
    say(built_line(built), error)


def show_report(report: "Report") -> None:
    rows = [("launches", "variants", "compile", "registers", "spills", "shared", "occupancy", "kernel")]
    for kernel in report.kernels:
        spills = (
            "unknown"
            if kernel.spills is None
            else size(kernel.spill_bytes)
            if kernel.spill_bytes
            else "yes"
            if kernel.spills
            else "no"
        )
        occupancy = "unknown" if kernel.occupancy is None else f"{kernel.occupancy:.0%}"
        figures = (
            duration(kernel.compile_ms),
            str(kernel.registers or "unknown"),
            spills,
            size(kernel.shared_bytes),
            occupancy,
        )
        rows.append((f"{kernel.launches:,}", str(len(kernel.variants)), *figures, kernel.name))
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        say("  ".join([*(cell.rjust(width) for cell, width in zip(row[:-1], widths)), row[-1]]))
    lines = [
        f"{f.severity}: {kernel.name}: [{f.rule}] {f.message}" for kernel in report.kernels for f in kernel.findings
    ]
    lines += [f"note: {note}" for note in report.notes]
    lines += [f"note: launches for {target} did not run." for target in report.environment.dry_targets]
    for line in [""] * bool(lines) + lines:
        say(line)


def show_changes(changes: "list[KernelChange]", diffs: bool) -> None:
    def listed(items: "list[Change]", diff: str, indent: str) -> None:
        for item in items:
            say(f"{indent}{item.what}: {item.old} → {item.new}{'  (regression)' * item.regression}")
        for line in diff.splitlines():
            say(indent + line)

    for kernel in changes:
        say(f"{kernel.status}: {kernel.name}")
        listed(kernel.changes, kernel.source_diff, "  ")
        for variant in kernel.variants:
            hashes = " → ".join(digest[:8] for digest in (variant.old, variant.new) if digest)
            say(f"  variant {hashes} {variant.status}")
            listed(
                variant.changes,
                variant.ir_diff if diffs else "TTGIR differs; --ir shows how" * bool(variant.ir_diff),
                "    ",
            )
    regressions = sum(len(kernel.regressions) for kernel in changes)
    say(f"{plural(len(changes), 'kernel')} changed, {plural(regressions, 'regression')}." if changes else "No change.")
