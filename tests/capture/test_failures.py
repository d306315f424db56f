"""Compilations that fail, and processes that die."""

import signal

import pytest
from helpers import program, record, report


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
