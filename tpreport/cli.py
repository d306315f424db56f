"""The command line. Each command imports what it needs, so that `--help` is instant."""

import gc
import re
import signal
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import tpreport
from tpreport import terminal
from tpreport.errors import TpreportError
from tpreport.wording import plural

if TYPE_CHECKING:
    from tpreport.model import Run
    from tpreport.site.privacy import Scrubber

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)


class FailOn(StrEnum):
    error = "error"
    warning = "warning"
    regression = "regression"


def _bytes(text: str | int) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT]?)(?:i?B)?", str(text), re.IGNORECASE)
    if not match:
        raise typer.BadParameter("give a size such as 500MB or 2GB")
    return int(float(match[1]) * 1024 ** " KMGT".index(match[2].upper() or " "))


def _size(help: str) -> Any:
    return Option(parser=_bytes, metavar="SIZE", help=help, show_default=False)


Logs = Annotated[list[Path], Argument(help="Log files, folders or archives.", show_default=False)]
Folder = Annotated[Path, Option("--output", "-o", help="The folder to write to.")]
Kernels = Annotated[
    list[str] | None, Option("--kernel", metavar="GLOB", help="Only kernels with such a name. Repeatable.")
]
Assemble = Annotated[bool, Option("--assemble", help="Run Triton's ptxas and nvdisasm for missing registers and SASS.")]
KeepPaths = Annotated[bool, Option("--keep-paths", help="Keep user names, host names and full paths.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def _version(asked: bool) -> None:
    if asked:
        print(f"tpreport {tpreport.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, Option("--version", callback=_version, help="Print the version.")] = False,
) -> None:
    """Static HTML reports of what the Triton GPU compiler did."""


def _load(
    logs: list[Path], kernels: list[str] | None, assemble: bool = False, keep_paths: bool = False
) -> "tuple[Run, Scrubber]":
    from tpreport.site.prepare import prepare

    run, scrubber = prepare(logs, kernels or (), assemble, keep_paths)
    terminal.show_skipped(run.problems, run.skipped_records)
    return run, scrubber


@app.command()
def build(
    logs: Logs,
    output: Annotated[Path, Option("--output", "-o", help="A folder, a .zip or one .html file.")] = Path("site"),
    kernel: Kernels = None,
    title: Annotated[str, Option(help="The report's title.")] = "Triton report",
    notes: Annotated[Path | None, Option(help="A Markdown file to show on the index.")] = None,
    baseline: Annotated[Path | None, Option(help="Logs of an earlier run to compare with.")] = None,
    source_root: Annotated[Path | None, Option(help="A folder with helper sources that the logs lack.")] = None,
    assemble: Assemble = False,
    blobs: Annotated[bool, Option(help="Include saved tensors.")] = True,
    blob_budget: Annotated[int, _size("The most tensor data to include. [default: 200MB]")] = 200 << 20,
    keep_paths: KeepPaths = False,
    summary: Annotated[Path | None, Option(help="Append a Markdown summary to this file.")] = None,
    strict: Annotated[bool, Option("--strict", help="Exit 1 if a record was skipped.")] = False,
    fail_on: Annotated[list[FailOn] | None, Option(help="Exit 1, after writing the report, on any of these.")] = None,
) -> None:
    """Build the report."""
    checks = fail_on or []
    if FailOn.regression in checks and not baseline:
        raise TpreportError("--fail-on regression needs --baseline.")
    with terminal.progress_bar() as progress:
        built = tpreport.build(
            logs, output, kernels=kernel or (), title=title, notes=notes, baseline=baseline, source_root=source_root,
            assemble=assemble, blobs=blobs, blob_budget=blob_budget, keep_paths=keep_paths, progress=progress,
        )  # fmt: skip
    terminal.show_built(built)
    if summary:
        with summary.open("a", encoding="utf-8") as file:
            file.write(built.markdown())
    report = built.report
    failed = _failed(
        checks, report.count("error"), report.count("warning"), any(one.regressions for one in report.changes or ())
    )
    raise typer.Exit(int(failed or (strict and report.skipped_records > 0)))


def _failed(checks: list[FailOn], errors: int, warnings: int, regressed: bool) -> bool:
    found = {FailOn.error: errors, FailOn.warning: errors + warnings, FailOn.regression: regressed}
    return any(found[check] for check in checks)


@app.command(context_settings={"allow_interspersed_args": False})
def run(
    command: Annotated[list[str], Argument(help="The command, after --.", show_default=False)],
    output: Annotated[Path | None, Option("--output", "-o", help="The log folder. [default: logs]")] = None,
    site: Annotated[Path | None, Option(help="Build the report here afterwards, even if the command fails.")] = None,
    target: Annotated[
        str | None, Option(help="Compile for sm_90, gfx942 or the like, with no GPU. Nothing is launched.")
    ] = None,
    kernel: Kernels = None,
    launches: Annotated[
        bool | None, Option("--launches/--compilations-only", help="Record launches.", show_default=False)
    ] = None,
    sass: Annotated[bool | None, Option(help="Record SASS.", show_default=False)] = None,
    statistics: Annotated[bool | None, Option(help="Record tensor statistics.", show_default=False)] = None,
    timing: Annotated[bool | None, Option(help="Record GPU time per launch.", show_default=False)] = None,
    blobs: Annotated[bool | None, Option(help="Save tensors.", show_default=False)] = None,
    blob_limit: Annotated[int | None, _size("The largest tensor to save. [default: 1GB]")] = None,
    blob_quota: Annotated[int | None, _size("The most to save in all. [default: 10GB]")] = None,
    blob_skip: Annotated[
        int | None, Option(min=0, help="Launches of each signature to pass over first. [default: 0]")
    ] = None,
    blob_launches: Annotated[
        int | None, Option(min=0, help="Launches of each signature to save; 0 is all. [default: 1]")
    ] = None,
) -> None:
    """Run a command and record it, child processes included."""
    from tpreport.capture import command as runner
    from tpreport.capture.settings import Settings

    settings = Settings.resolve(
        output, kernels=kernel, launches=launches, sass=sass, statistics=statistics, timing=timing, blobs=blobs,
        blob_limit=blob_limit, blob_quota=blob_quota, blob_skip=blob_skip, blob_launches=blob_launches, target=target,
    )  # fmt: skip
    status = runner.run(command, settings)
    if site:
        try:
            terminal.show_built(tpreport.build(settings.output, site), error=True)  # stdout is the command's
        except TpreportError as error:
            terminal.say(f"tpreport: {error}", error=True)
    runner.exit_like(status)


@app.command()
def info(
    logs: Logs, kernel: Kernels = None, assemble: Assemble = False, keep_paths: KeepPaths = False, json: Json = False
) -> None:
    """Print the index table and the findings."""
    from tpreport.site.summary import summarise

    report = summarise(*_load(logs, kernel, assemble, keep_paths), all_stages=json)
    if json:
        sys.stdout.buffer.write(report.to_json())
    else:
        terminal.show_report(report)


@app.command()
def reproduce(
    logs: Logs,
    kernel: Kernels = None,
    launch: Annotated[int | None, Option(min=0, help="A launch's number, as on the kernel's page.")] = None,
    variant: Annotated[str | None, Option(help="The start of a variant's hash.")] = None,
    output: Folder = Path("."),
    template: Annotated[Path | None, Option(help="A Jinja template for the script.")] = None,
    keep_paths: KeepPaths = False,
) -> None:
    """Write the script for one launch or variant."""
    from tpreport.reproducer.command import reproduce

    recorded, scrubber = _load(logs, kernel, keep_paths=keep_paths)
    path, script = reproduce(recorded, output, launch, variant, template, scrubber)
    for note in script.notes:
        terminal.say(f"note: {note}", error=True)
    terminal.say(str(path))


@app.command()
def diff(
    old: Path,
    new: Path,
    kernel: Kernels = None,
    ir: Annotated[bool, Option("--ir", help="Print TTGIR diffs.")] = False,
    tensors: Annotated[bool, Option("--tensors", help="Compare saved tensors. Needs torch.")] = False,
    atol: Annotated[float, Option(min=0, help="Absolute tolerance for --tensors.")] = 1e-5,
    rtol: Annotated[float, Option(min=0, help="Relative tolerance for --tensors.")] = 1e-3,
    assemble: Assemble = False,
    keep_paths: KeepPaths = False,
    json: Json = False,
    fail_on: Annotated[list[FailOn] | None, Option(help="Exit 1 on a regression, or on such a finding in NEW.")] = None,
) -> None:
    """Show what changed between two runs."""
    import msgspec

    from tpreport.analysis.findings import findings
    from tpreport.analysis.survey import Survey, figures_only
    from tpreport.compare.changes import compare
    from tpreport.compare.tensors import compare_tensors

    runs = [_load([logs], None, assemble, keep_paths) for logs in (old, new)]
    for each, _ in runs:
        each.narrow(kernel or ())
    if not any(each.kernels for each, _ in runs):
        raise TpreportError("No kernel in either run matches --kernel.")
    before, after = (Survey(each, figures_only(scrubber.stage)) for each, scrubber in runs)
    changes = compare(before, after)
    if tensors:
        terminal.say(
            f"Compared {plural(compare_tensors(before, after, changes, atol, rtol), 'saved tensor')}.", error=True
        )
    if json:
        sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(changes), indent=1) + b"\n")
    else:
        terminal.show_changes(changes, ir)
    found = [finding.severity for one in after.run.kernels for finding in findings(after.facts(one))] if fail_on else []
    raise typer.Exit(
        int(
            _failed(
                fail_on or [], found.count("error"), found.count("warning"), any(one.regressions for one in changes)
            )
        )
    )


@app.command()
def extract(logs: Logs, output: Folder, kernel: Kernels = None) -> None:
    """Write IR stages and source as plain files."""
    from tpreport.extract import extract

    terminal.say(f"{plural(extract(_load(logs, kernel, keep_paths=True)[0], output), 'file')}: {output}")


@app.command()
def export(logs: Logs, output: Folder, kernel: Kernels = None) -> None:
    """Write NDJSON that tritonparse's tools read."""
    from tpreport.logs.export import export

    terminal.say(f"{plural(export(_load(logs, kernel, keep_paths=True)[0], output), 'record')}: {output}")


def main() -> None:
    gc.set_threshold(200_000)  # the model is many small objects and no cycles; collecting often only rescans them
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))  # unwinds, so nothing is left behind
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="tpreport")
    except (TpreportError, OSError, MemoryError) as error:
        detail = f"{error.filename or 'Cannot write'}: {error.strerror}." if isinstance(error, OSError) else str(error)
        terminal.say(f"tpreport: {detail or 'Out of memory.'}", error=True)
        sys.exit(2)
