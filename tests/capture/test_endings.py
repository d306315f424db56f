"""How a process ended is a fact about the process."""

import signal
import sys

import pytest
from helpers import PROGRAMS, cli, counts, record, records, report, write_records

import tpreport

PROGRAM = PROGRAMS / "process_ends.py"


def told(logs):
    return [(finding["severity"], finding["message"]) for finding in report(logs)["findings"]]


def errors_of_kernels(logs):
    kernels = report(logs)["kernels"]
    return [kernel["name"] for kernel in kernels for one in kernel["findings"] if one["severity"] == "error"]


@pytest.fixture
def children(once):
    def make(folder):
        record(folder / "logs", PROGRAM, "children")

    return once("process-ends", make) / "logs"


def test_each_child_is_told_by_its_own_status(children):
    assert told(children) == [
        ("error", "A process (rank 0) crashed, killed by SIGABRT."),
        ("error", "A process (rank 1) crashed, killed by SIGSEGV."),
        ("error", "A process (rank 2) crashed, killed by SIGKILL."),
        ("info", "A process (rank 3) ended early, terminated by SIGTERM."),
        ("info", "A process (rank 4) left with status 3 without cleaning up, as `os._exit` does."),
    ]


def test_only_a_real_crash_is_a_failure_of_the_compilation(children):
    _, zeros = tpreport.read(children).kernels
    failures = {min(variant.ranks): (variant.error.type, variant.error.message) for variant in zeros.variants}
    assert failures == {
        5: ("crash", "The process ended during this stage."),
        6: ("interrupted", "The process exited before this compilation was finished."),
        7: ("interrupted", "The process was terminated before this compilation was finished."),
    }


def test_logs_copied_while_the_program_runs_give_a_note(children, tmp_path):
    so_far = [item for item in records(children) if isinstance(item, list) or item.get("type") not in ("end", "status")]
    copy = write_records(tmp_path / "copy.ndjson", so_far)
    [(severity, message)] = told(copy)
    assert severity == "info" and message.startswith("5 processes (ranks 0, 1, 2, 3, 4) may still be running")
    assert {variant.error.type for variant in tpreport.read(copy).kernels[1].variants} == {"interrupted"}


def test_a_crashed_child_fails_the_build_though_its_parent_exits_well(tmp_path):
    record(tmp_path / "logs", PROGRAM, "child_aborts")
    assert told(tmp_path / "logs") == [("error", "A process crashed, killed by SIGABRT.")]
    assert errors_of_kernels(tmp_path / "logs") == []
    cli("build", tmp_path / "logs", "-o", tmp_path / "site", "--fail-on", "error", status=1)


def test_workers_that_their_parent_stops_are_not_mentioned(tmp_path):
    record(tmp_path, PROGRAM, "stops_workers", status=1)
    assert counts(tpreport.read(tmp_path)) == {"ones": (1, 7)}
    assert told(tmp_path) == []


@pytest.mark.parametrize(
    ("script", "status", "severities", "words"),
    [
        ("exec {} runs_out_of_memory", -signal.SIGKILL, ["error"], "A process crashed, killed by SIGKILL"),
        ("{} segfaults; exit $?", 139, ["error"], "139, which is how a shell reports SIGSEGV"),
        ("{} leaves; exit 1", 1, ["info"], "ended in a way that the logs do not show"),
        ("{} launch; kill -KILL $$", -signal.SIGKILL, ["error"], "The command crashed, killed by SIGKILL"),
    ],
)
def test_the_commands_status_is_its_own(script, status, severities, words, tmp_path):
    command = ["sh", "-c", script.format(f"{sys.executable} {PROGRAM}")]
    cli("run", "-o", tmp_path, "--target", "sm_90", "--", *command, status=status)
    findings = told(tmp_path)
    assert [severity for severity, _ in findings] == severities
    assert words in findings[0][1]


def test_the_watched_functions_still_act_like_built_ins(tmp_path):
    code = (
        "import os, pickle\n"
        "class Holder: kill = os.kill\n"
        "Holder().kill(os.getpid(), 0)\n"
        "print(pickle.loads(pickle.dumps(os.waitpid)) is os.waitpid)"
    )
    assert record(tmp_path, "-c", code).stdout == "True\n"


def test_records_never_land_in_the_programs_files(tmp_path):
    result = record(tmp_path / "logs", PROGRAM, "loses_descriptors", cwd=tmp_path)
    assert "tpreport:" not in result.stderr
    assert (tmp_path / "closed.txt").read_text() == "mine"
    assert (tmp_path / "replaced.txt").read_text() == "all mine"
    assert counts(tpreport.read(tmp_path / "logs")) == {"ones": (1, 3)}
