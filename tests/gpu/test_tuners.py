"""Needs a Hopper GPU: real tuners, and the real launcher's refusals."""

import pytest
import torch
from helpers import PROGRAMS, program, record, report, rules

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
STEPS = 3


@pytest.mark.parametrize("compile_threads", [1, 8], ids=["threads", "workers"])
def test_a_healthy_max_autotune_run_has_no_error(compile_threads, tmp_path):
    settings = {
        "TORCHINDUCTOR_CACHE_DIR": tmp_path / "inductor",
        "TORCHINDUCTOR_COMPILE_THREADS": compile_threads,
    }
    record(tmp_path / "logs", PROGRAMS / "max_autotuned.py", options=[], env=settings)
    summary = report(tmp_path / "logs")
    kernels = summary["kernels"]
    assert summary["notes"] == []
    assert summary["findings"] == []
    assert [(kernel["name"], kernel["findings"]) for kernel in kernels if rules(kernel, "error")] == []

    candidates = [kernel for kernel in kernels if kernel["name"] in ("triton_mm", "triton_")]
    assert any("shared-memory-limit" in rules(kernel, "info") for kernel in candidates)
    assert {variant["role"] for kernel in candidates for variant in kernel["variants"]} == {"trial"}

    real = {kernel["name"]: kernel["launches"] - kernel["trial_launches"] for kernel in kernels}
    assert any(name.startswith("triton_tem_") and count for name, count in real.items())
    assert {name: count for name, count in real.items() if count % STEPS} == {}


def test_a_launch_without_an_allocator(tmp_path):
    script = program(
        tmp_path,
        """
        from refused import without_allocator

        without_allocator[(1,)](torch.zeros(256, 256, dtype=torch.float16, device="cuda"))
    """,
    )
    result = record(tmp_path / "logs", script, options=[], status=1)
    assert "no allocator was set" in result.stderr
    [kernel] = report(tmp_path / "logs")["kernels"]
    assert rules(kernel, "error") == {"no-allocator"}
