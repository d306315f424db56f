"""Real faults. Needs an NVIDIA GPU."""

import pytest
import torch
from helpers import PROGRAMS, by_name, record, report, rules, run_scripts

import tpreport

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def run(way, logs, blocking=0):
    record(logs, PROGRAMS / "real_faults.py", way, options=[], env={"CUDA_LAUNCH_BLOCKING": blocking}, status=1)
    return report(logs)


def blamed(found):
    return [kernel["name"] for kernel in found["kernels"] if rules(kernel, "error")]


def test_a_late_fault_belongs_to_the_run_and_the_guilty_script_repeats_it(tmp_path):
    found = run("late", tmp_path / "logs")
    [finding] = found["findings"]
    assert "illegal memory access" in finding["message"] and blamed(found) == []
    assert by_name(finding["suspects"]).keys() == {"guilty", "innocent"}
    kernels = tpreport.build(tmp_path / "logs", tmp_path / "site").report.kernels
    scripts = [tmp_path / "site" / variant.reproducer for variant in by_name(kernels)["guilty"].variants]
    outcomes = [outcome for script in scripts for outcome in run_scripts([script]).values()]
    assert any(status == 1 and "illegal memory access" in text for status, text in outcomes)


def test_blocking_launches_name_the_kernel(tmp_path):
    found = run("late", tmp_path, blocking=1)
    assert found["findings"] == [] and blamed(found) == ["guilty"]


def test_the_launch_after_a_caught_fault_is_not_blamed(tmp_path):
    found = run("caught", tmp_path, blocking=1)
    assert rules(found, "error") == {"gpu-fault"} and blamed(found) == []


@pytest.mark.parametrize(("blocking", "words"), [(0, "torch's own"), (1, "not a Triton launch")])
def test_a_fault_in_torch_blames_no_kernel(blocking, words, tmp_path):
    found = run("in_torch", tmp_path, blocking)
    [finding] = found["findings"]
    assert "device-side assert" in finding["message"] and words in finding["message"]
    assert blamed(found) == []


def test_running_out_of_memory_is_no_fault(tmp_path):
    found = run("out_of_memory", tmp_path)
    assert found["findings"] == [] and blamed(found) == []
