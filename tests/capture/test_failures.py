"""Compilations that fail."""

import signal

import pytest
from helpers import program, record, records, report

from tpreport.model import Failure


@pytest.mark.parametrize(
    ("kind", "status", "name", "words", "stages"),
    [
        ("frontend", 1, "mismatched_shapes", "incompatible dimensions at index 0: 32 and 64", set()),
        ("pass", 1, "unsupported_rounding", "Unsupported rounding mode", {"ttir", "ttgir"}),
        ("ptxas", 1, "bad_assembly", "PTXASError", {"ttir", "ttgir", "llir", "ptx"}),
        ("crash", -signal.SIGABRT, "overpacked", "ended while making LLVM IR", {"ttir", "ttgir"}),
        (
            "shared-memory",
            1,
            "oversized_tiles",
            "393,216 bytes of shared memory; sm_90 allows 232,448",
            {"ttir", "ttgir", "llir", "ptx"},
        ),
    ],
)
def test_failures(kind, status, name, words, stages, recorded):
    found = report(recorded("failures.py", "sm_90", kind, status=status))
    assert found["findings"] == []
    kernels = found["kernels"]
    [(kernel, finding)] = [
        (kernel, finding) for kernel in kernels for finding in kernel["findings"] if finding["severity"] == "error"
    ]
    assert kernel is kernels[0]
    assert kernel["name"] == name
    assert words in finding["message"]
    assert set(kernel["variants"][0]["stages"]) - {"source"} == stages
    assert kernel["launches"] == 0


def test_only_failures_that_the_autotuner_survives_are_notes(tmp_path):
    script = program(
        tmp_path,
        """
        tuned = triton.autotune([triton.Config({"N": 32}), triton.Config({"N": 64})], key=[])
        @tuned
        @triton.jit
        def picky(x, N: tl.constexpr):
            tl.static_assert(N == 64)

        @tuned
        @triton.jit
        def wrong(x, N: tl.constexpr):
            tl.store(x + tl.arange(0, N), undefined)

        picky[(1,)](torch.zeros(64))
        wrong[(1,)](torch.zeros(64))
    """,
    )
    record(tmp_path / "logs", script, status=1)
    found = {
        k["name"]: [(f["rule"], f["severity"]) for f in k["findings"]] for k in report(tmp_path / "logs")["kernels"]
    }
    assert found == {"picky": [("failed", "info")], "wrong": [("failed", "error")]}


def test_the_exception_that_the_program_was_handling_is_not_recorded(tmp_path):
    script = program(
        tmp_path,
        """
        from refused import FLOATS, while_handling

        try:
            raise ConnectionError("hunter" + "2")
        except ConnectionError:
            while_handling[(1,)](FLOATS)
    """,
    )
    result = record(tmp_path / "logs", script, status=1)
    assert "hunter2" in result.stderr
    logged = [item for item in records(tmp_path / "logs") if isinstance(item, dict)]
    assert "hunter2" not in str(logged)
    [*_, traceback] = [item["error"].get("traceback") for item in logged if item.get("type") == "variant"]
    assert "def fill(" in traceback
    assert "def while_handling(" in traceback


def test_early_logs_lose_the_exception_that_the_program_was_handling():
    handled = "ConnectionError: hunter2\n\nDuring handling of the above exception, another exception occurred:\n\n"
    assert Failure("frontend", "ValueError", "bad", handled + "ValueError: bad\n").traceback == "ValueError: bad\n"


def test_repeating_a_failed_pass_leaves_the_users_files_alone(tmp_path):
    script = program(
        tmp_path,
        """
        import subprocess
        from pathlib import Path
        from failures import unsupported_rounding

        def files():
            return {path: path.stat().st_mtime_ns for path in Path().rglob("*")}

        def run_and_compare(*args, run=subprocess.run, **options):
            before = files()
            result = run(*args, **options)
            if sys.executable in args[0]:
                print("repeated", "harmlessly" if before and files() == before else "with writes")
            return result

        subprocess.run = run_and_compare
        unsupported_rounding[(1,)](torch.zeros(128))
    """,
    )
    own = tmp_path / "own"
    own.mkdir()
    variables = {
        "MLIR_ENABLE_DUMP": 1,
        "MLIR_DUMP_PATH": own / "dump.mlir",
        "TRITON_REPRODUCER_PATH": "reproducer.mlir",
        "TRITON_KERNEL_DUMP": 1,
        "TRITON_DUMP_DIR": own / "kernels",
        "TRITON_CACHE_DIR": own / "cache",
    }
    result = record(tmp_path / "logs", script, status=None, cwd=own, env=variables)
    assert "repeated harmlessly" in result.stdout
