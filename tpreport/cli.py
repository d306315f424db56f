"""The command line. Each command imports what it needs, so that `--help` is instant."""

import re
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import argument, option

import tpreport
from tpreport import parallel, terminal
from tpreport.errors import TpreportError
from tpreport.wording import plural

if TYPE_CHECKING:
    from tpreport.model import Run
    from tpreport.site.privacy import Scrubber


class Size(click.ParamType):  # type: ignore[type-arg]  # generic only in the newest click
    name = "size"

    def convert(self, value: Any, parameter: click.Parameter | None, context: click.Context | None) -> int:
        match = re.fullmatch(r"(\d{1,20}(?:\.\d+)?) ?([KMGT]?)(?:i?B)?", str(value), re.IGNORECASE)
        if not match:
            self.fail("give a size such as 500MB or 2GB")
        return int(float(match[1]) * 1024 ** " KMGT".index(match[2].upper() or " "))


PATH, COUNT = click.Path(path_type=Path), click.IntRange(0)
Names = tuple[str, ...]
Paths = tuple[Path, ...]

logs_argument = argument("logs", nargs=-1, required=True, type=PATH)
folder_option = option("-o", "--output", type=PATH, required=True, help="The folder to write to.")
kernel_option = option("--kernel", "kernels", multiple=True, metavar="GLOB", help="Only these kernels. Repeatable.")
assemble_option = option("--assemble", is_flag=True, help="Run ptxas and nvdisasm for missing registers and SASS.")
keep_paths_option = option("--keep-paths", is_flag=True, help="Keep user names, host names and full paths.")
json_option = option("--json", is_flag=True, help="Print JSON.")
fail_on_option = option(
    "--fail-on", multiple=True, type=click.Choice(["error", "warning", "regression"]), help="Exit 1 on it. Repeatable."
)


@click.group(context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110})
@click.version_option(tpreport.__version__, message="tpreport %(version)s")
def commands() -> None:
    """Static HTML reports of what the Triton GPU compiler did."""


def _load(logs: Paths, kernels: Names, assemble: bool = False, keep_paths: bool = False) -> "tuple[Run, Scrubber]":
    from tpreport.site.prepare import prepare

    run, scrubber = prepare(logs, kernels, assemble, keep_paths)
    terminal.show_losses(run.problems, run.skipped_records, run.warnings)
    return run, scrubber


def _failed(checks: Names, severities: set[str], regressed: bool) -> bool:
    found = {"error": "error" in severities, "warning": bool(severities - {"info"}), "regression": regressed}
    return any(found[check] for check in checks)


@commands.command()
@logs_argument
@option("-o", "--output", type=PATH, default="site", show_default=True, help="A folder, a .zip or one .html file.")
@kernel_option
@option("--title", default="Triton report", help="The report's title.")
@option("--notes", type=PATH, help="A Markdown file to show on the index.")
@option("--baseline", type=PATH, help="Logs of an earlier run to compare with.")
@option("--source-root", type=PATH, help="A folder with helper sources that the logs lack.")
@assemble_option
@option("--blobs/--no-blobs", default=True, help="Include saved tensors, or not.")
@option("--blob-budget", type=Size(), default="200MB", show_default=True, help="The most tensor data to include.")
@keep_paths_option
@option("--summary", type=PATH, help="Append a Markdown summary to this file.")
@option("--strict", is_flag=True, help="Exit 1 if a record was skipped.")
@fail_on_option
def build(summary: Path | None, strict: bool, fail_on: Names, **options: Any) -> None:
    """Build the report from log files, folders or archives."""
    if "regression" in fail_on and not options["baseline"]:
        raise TpreportError("--fail-on regression needs --baseline.")
    with terminal.progress_bar() as progress:
        built = tpreport.build(**options, progress=progress)
    terminal.show_built(built)
    if summary:
        with summary.open("a", encoding="utf-8") as file:
            file.write(built.markdown())
    report = built.report
    severities = {finding.severity for kernel in report.kernels for finding in kernel.findings}
    regressed = any(change.regressions for change in report.changes or ())
    sys.exit(int(_failed(fail_on, severities, regressed) or (strict and report.skipped_records > 0)))


@commands.command(context_settings={"allow_interspersed_args": False})
@argument("command", nargs=-1, required=True)
@option("-o", "--output", type=PATH, help="The log folder.  [default: logs]")
@option("--site", type=PATH, help="Build the report here afterwards, even if the command fails.")
@option("--target", help="Compile for sm_90, gfx942 or the like, with no GPU. Nothing is launched.")
@kernel_option
@option("--launches/--compilations-only", default=None, help="Record launches too, or not.")
@option("--sass/--no-sass", default=None, help="Record SASS.")
@option("--statistics/--no-statistics", default=None, help="Record tensor statistics.")
@option("--timing/--no-timing", default=None, help="Record GPU time per launch.")
@option("--blobs/--no-blobs", default=None, help="Save tensors.")
@option("--blob-limit", type=Size(), help="The largest tensor to save.  [default: 1GB]")
@option("--blob-quota", type=Size(), help="The most to save in all.  [default: 10GB]")
@option("--blob-skip", type=COUNT, help="Launches of each signature to pass over first.  [default: 0]")
@option("--blob-launches", type=COUNT, help="Launches of each signature to save; 0 is all.  [default: 1]")
def run(command: Names, site: Path | None, kernels: Names, **options: Any) -> None:
    """Run a command and record it, child processes included."""
    from tpreport.capture import command as runner
    from tpreport.capture.settings import Settings

    settings = Settings.resolve(**options, kernels=kernels or None)
    status = runner.run(command, settings)
    if site:
        try:
            terminal.show_built(tpreport.build(settings.output, site), error=True)  # stdout is the command's
        except TpreportError as error:
            terminal.say(f"tpreport: {error}", error=True)
    runner.exit_like(status)


@commands.command()
@logs_argument
@kernel_option
@assemble_option
@keep_paths_option
@json_option
def info(json: bool, **options: Any) -> None:
    """Print the index table and the findings."""
    from tpreport.site.summary import summarise

    report = summarise(*_load(**options), all_stages=json)
    if json:
        sys.stdout.buffer.write(report.to_json())
    else:
        terminal.show_report(report)


@commands.command()
@logs_argument
@kernel_option
@option("--launch", type=COUNT, help="A launch's number, as on the kernel's page.")
@option("--variant", help="The start of a variant's hash.")
@option("-o", "--output", type=PATH, default=".", help="The folder to write to.")
@option("--template", type=PATH, help="A Jinja template for the script.")
@keep_paths_option
def reproduce(logs: Paths, kernels: Names, keep_paths: bool, **choice: Any) -> None:
    """Write the script for one launch or variant."""
    from tpreport.reproducer.command import reproduce

    recorded, scrubber = _load(logs, kernels, keep_paths=keep_paths)
    path, script = reproduce(recorded, scrubber=scrubber, **choice)
    for note in script.notes:
        terminal.say(f"note: {note}", error=True)
    terminal.say(str(path))


@commands.command()
@argument("old", type=PATH)
@argument("new", type=PATH)
@kernel_option
@option("--ir", is_flag=True, help="Print TTGIR diffs.")
@option("--tensors", is_flag=True, help="Compare saved tensors. Needs torch.")
@option("--atol", type=click.FloatRange(0), default=1e-5, show_default=True, help="Absolute tolerance for --tensors.")
@option("--rtol", type=click.FloatRange(0), default=1e-3, show_default=True, help="Relative tolerance for --tensors.")
@assemble_option
@keep_paths_option
@json_option
@fail_on_option
def diff(
    old: Path, new: Path, kernels: Names, ir: bool, tensors: bool, atol: float, rtol: float, json: bool, fail_on: Names,
    **options: bool,
) -> None:  # fmt: skip
    """Show what changed between two runs."""
    import msgspec

    from tpreport.analysis.findings import findings
    from tpreport.analysis.survey import Survey, figures_only
    from tpreport.compare.changes import compare
    from tpreport.compare.tensors import compare_tensors

    runs = [_load((logs,), (), **options) for logs in (old, new)]
    for each, _ in runs:
        each.narrow(kernels)
    if not any(each.kernels for each, _ in runs):
        raise TpreportError("No kernel in either run matches --kernel.")
    before, after = (Survey(each, figures_only(scrubber.stage)) for each, scrubber in runs)
    changes = compare(before, after)
    if tensors:
        compared = compare_tensors(before, after, changes, atol, rtol)
        terminal.say(f"Compared {plural(compared, 'saved tensor')}.", error=True)
    if json:
        sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(changes), indent=1) + b"\n")
    else:
        terminal.show_changes(changes, ir)
    if fail_on:
        severities = {
            str(finding.severity) for kernel in after.run.kernels for finding in findings(after.facts(kernel))
        }
        sys.exit(int(_failed(fail_on, severities, any(change.regressions for change in changes))))


@commands.command()
@logs_argument
@folder_option
@kernel_option
def extract(logs: Paths, output: Path, kernels: Names) -> None:
    """Write IR stages and source as plain files."""
    from tpreport.extract import extract

    terminal.say(f"{plural(extract(_load(logs, kernels, keep_paths=True)[0], output), 'file')}: {output}")


@commands.command()
@logs_argument
@folder_option
@kernel_option
def export(logs: Paths, output: Path, kernels: Names) -> None:
    """Write NDJSON that tritonparse's tools read."""
    from tpreport.logs.export import export

    terminal.say(f"{plural(export(_load(logs, kernels, keep_paths=True)[0], output), 'record')}: {output}")


def main() -> None:
    parallel.collect_rarely()
    for number in (signal.SIGINT, signal.SIGTERM):  # exiting unwinds, so nothing is left behind
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, frame: sys.exit(128 + number))
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        commands(prog_name="tpreport")
    except (TpreportError, OSError, MemoryError) as error:
        detail = f"{error.filename or 'Cannot write'}: {error.strerror}." if isinstance(error, OSError) else str(error)
        terminal.say(f"tpreport: {detail or 'Out of memory.'}", error=True)
        sys.exit(2)
