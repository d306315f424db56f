"""The command line. Each command imports what it needs, so that `--help` is instant."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import argument, option

import tpreport
from tpreport import parallel, terminal
from tpreport.commands.arguments import BLOB_BUDGET_MB
from tpreport.errors import TpreportError
from tpreport.wording import plural

if TYPE_CHECKING:
    from tpreport.model import Run

_SIZE = re.compile(r"(?P<number>\d{1,20}(?:\.\d+)?) ?(?P<prefix>[KMGT]?)(?:i?B)?", re.IGNORECASE)
_PREFIXES = {"": 1, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40}


def size(text: str) -> int:
    match = _SIZE.fullmatch(text)
    if not match:
        raise click.BadParameter("give a size such as 500MB or 2GB")
    return int(float(match["number"]) * _PREFIXES[match["prefix"].upper()])


UNUSABLE = 2  # the exit status for bad usage or unusable input
PATH = click.Path(path_type=Path)
COUNT = click.IntRange(0)
type Names = tuple[str, ...]
type Paths = tuple[Path, ...]

logs_argument = argument("logs", nargs=-1, required=True, type=PATH)
folder_option = option("-o", "--output", type=PATH, required=True, help="The folder to write to.")
kernel_option = option("--kernel", "kernels", multiple=True, metavar="GLOB", help="Only these kernels. Repeatable.")
all_runs_option = option(
    "--all-runs", is_flag=True, help="Include runs that a later run of the same command superseded."
)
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


def _load(logs: Paths, kernels: Names = (), **options: Any) -> "Run":
    from tpreport.load.loader import load

    loaded = load(logs, kernels, **options)
    terminal.show_losses(loaded.losses.skipped, loaded.losses.skipped_records, loaded.losses.warnings)
    return loaded.run


def _apply_fail_on(checks: Names, severities: set[str], regressed: bool) -> None:
    found = {
        "error": "error" in severities,
        "warning": "error" in severities or "warning" in severities,
        "regression": regressed,
    }
    if any(found[check] for check in checks):
        sys.exit(1)


@commands.command()
@logs_argument
@option("-o", "--output", type=PATH, default="site", show_default=True, help="A folder, a .zip or one .html file.")
@kernel_option
@all_runs_option
@option("--title", default="Triton report", help="The report's title.")
@option("--notes", type=PATH, help="A Markdown file to show on the index.")
@option("--baseline", type=PATH, help="Logs of an earlier run to compare with.")
@option("--source-root", type=PATH, help="A folder with helper sources that the logs lack.")
@assemble_option
@option("--blobs/--no-blobs", default=True, help="Include saved tensors, or not.")
@option(
    "--blob-budget",
    type=size,
    default=f"{BLOB_BUDGET_MB}MB",
    show_default=True,
    help="The most tensor data to include.",
)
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
    severities = {finding.severity for finding in report.all_findings()}
    regressed = any(change.regressions for change in report.changes or ())
    _apply_fail_on(fail_on, severities, regressed)
    if strict and report.skipped_records:
        sys.exit(1)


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
@option("--blob-limit", type=size, help="The largest tensor to save.  [default: 1GB]")
@option("--blob-quota", type=size, help="The most to save in all.  [default: 10GB]")
@option("--blob-skip", type=COUNT, help="Launches of each signature to pass over first.  [default: 0]")
@option("--blob-launches", type=COUNT, help="Launches of each signature to save; 0 is all.  [default: 1]")
@option("--blob-storages", is_flag=True, default=None, help="Save each tensor's whole storage, not only its view.")
@option("--log-budget", type=size, help="Per process. Past it, only counts and the latest launches.  [default: 128MB]")
def run(command: Names, site: Path | None, kernels: Names, **options: Any) -> None:
    """Run a command and record it, child processes included."""
    from tpreport.capture.settings import Settings
    from tpreport.commands import run as runner

    settings = Settings.resolve(**options, kernels=kernels or None, command=command)
    status = runner.run(command, settings)
    if site:
        try:
            terminal.show_built(tpreport.build(settings.output, site), error=True)  # stdout is the command's
        except TpreportError as error:
            terminal.say(f"tpreport: {error}", error=True)
            status = status or UNUSABLE
    runner.exit_like(status)


@commands.command()
@logs_argument
@kernel_option
@all_runs_option
@assemble_option
@keep_paths_option
@json_option
def info(json: bool, **options: Any) -> None:
    """Print the index table and the findings."""
    from tpreport.commands.info import info

    report = info(_load(**options), all_stages=json)
    if json:
        sys.stdout.buffer.write(report.to_json())
    else:
        terminal.show_report(report)


@commands.command()
@logs_argument
@kernel_option
@all_runs_option
@option("--launch", type=COUNT, help="A launch's number, as on the kernel's page.")
@option("--variant", help="The start of a variant's hash.")
@option("-o", "--output", type=PATH, default=".", help="The folder to write to.")
@option("--template", type=PATH, help="A Jinja template for the script.")
@keep_paths_option
def reproduce(logs: Paths, kernels: Names, all_runs: bool, keep_paths: bool, **choice: Any) -> None:
    """Write the script for one launch or variant."""
    from tpreport.commands.reproduce import reproduce

    path, script = reproduce(_load(logs, kernels, all_runs=all_runs, keep_paths=keep_paths), **choice)
    for note in script.notes:
        terminal.say(f"note: {note}", error=True)
    terminal.say(str(path))


@commands.command()
@argument("old", type=PATH)
@argument("new", type=PATH)
@kernel_option
@all_runs_option
@option("--ir", is_flag=True, help="Print TTGIR diffs.")
@option("--tensors", is_flag=True, help="Compare saved tensors. Needs torch.")
@option("--atol", type=click.FloatRange(0), default=1e-5, show_default=True, help="Absolute tolerance for --tensors.")
@option("--rtol", type=click.FloatRange(0), default=1e-3, show_default=True, help="Relative tolerance for --tensors.")
@assemble_option
@keep_paths_option
@json_option
@fail_on_option
def diff(
    old: Path,
    new: Path,
    kernels: Names,
    ir: bool,
    tensors: bool,
    atol: float,
    rtol: float,
    json: bool,
    fail_on: Names,
    **options: Any,
) -> None:
    """Show what changed between two runs."""
    import msgspec

    from tpreport.commands.diff import Diff

    found = Diff(_load((old,), **options), _load((new,), **options), kernels)
    if tensors:
        compared = found.add_tensors(atol, rtol)
        terminal.say(f"Compared {plural(compared, 'saved tensor')}.", error=True)
    if json:
        sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(found.changes), indent=1) + b"\n")
    else:
        terminal.show_changes(found.changes, ir)
    if fail_on:
        _apply_fail_on(fail_on, found.severities(), any(change.regressions for change in found.changes))


@commands.command()
@logs_argument
@folder_option
@kernel_option
@all_runs_option
def extract(logs: Paths, output: Path, kernels: Names, all_runs: bool) -> None:
    """Write IR stages and source as plain files."""
    from tpreport.commands.extract import extract

    files = extract(_load(logs, kernels, all_runs=all_runs, keep_paths=True), output)
    terminal.say(f"{plural(files, 'file')}: {output}")


@commands.command()
@logs_argument
@folder_option
@kernel_option
@all_runs_option
def export(logs: Paths, output: Path, kernels: Names, all_runs: bool) -> None:
    """Write NDJSON that tritonparse's tools read."""
    from tpreport.commands.export import export

    records = export(_load(logs, kernels, all_runs=all_runs, keep_paths=True), output)
    terminal.say(f"{plural(records, 'record')}: {output}")


def main() -> None:
    parallel.collect_rarely()
    parallel.unwind_on_signals()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        commands(prog_name="tpreport")
    except TpreportError as error:
        _stop(str(error))
    except OSError as error:
        _stop(f"{error.filename or 'Cannot write'}: {error.strerror}.")
    except MemoryError:
        _stop("Out of memory.")


def _stop(reason: str) -> None:
    terminal.say(f"tpreport: {reason}", error=True)
    sys.exit(UNUSABLE)
