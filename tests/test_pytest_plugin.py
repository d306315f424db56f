"""`pytest --tpreport`."""

import json
import sys

import pytest
from helpers import PROGRAMS, Page, execute, page_of, record, report

import tpreport


@pytest.mark.parametrize("workers", ["0", "2"])
def test_pytest_plugin(workers, tmp_path):
    (tmp_path / "test_kernels.py").write_text(
        "import pytest, torch\nfrom zoo import add\n"
        "@pytest.mark.parametrize('n', [16, 32, 48])\n"
        "def test_add(n):\n    x = torch.zeros(64)\n    add[(1,)](x, x, x, n, BLOCK=64)\n    assert n < 48\n"
    )
    command = [sys.executable, "-m", "pytest", "-n", workers, "--tpreport", "site", "--tpreport-target", "gfx942"]
    result = execute(*command, cwd=tmp_path, env={"PYTHONPATH": PROGRAMS, "TMPDIR": tmp_path}, status=1)
    assert "1 kernel, 1 variant, 3 launches" in result.stdout
    text = Page(page_of(tmp_path / "site", "add")).text
    assert all(f"test_kernels.py::test_add[{n}]" in text for n in (16, 32, 48))
    assert json.loads((tmp_path / "site/report.json").read_text())["kernels"][0]["findings"] == []


@pytest.mark.parametrize(
    ("body", "output", "words"),
    [("pass", "site", "launched no Triton kernel"), ("import light; light.launch()", "occupied", "The logs are in")],
)
def test_passing_tests_without_a_report_fail(body, output, words, tmp_path):
    (tmp_path / "occupied").mkdir()
    (tmp_path / "occupied/thesis.txt").write_text("mine")
    (tmp_path / "test_it.py").write_text(f"def test_it():\n    {body}\n")
    command = [sys.executable, "-m", "pytest", "-p", "tpreport.pytest_plugin", "--tpreport-target", "sm_90"]
    env = {"PYTHONPATH": PROGRAMS, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1, "TMPDIR": tmp_path}
    result = execute(*command, "--tpreport", output, cwd=tmp_path, env=env, status=pytest.ExitCode.USAGE_ERROR)
    assert "1 passed" in result.stdout
    assert "no report was built" in result.stderr and words in result.stderr


LABELLED_TESTS = """
import light

def test_first():
    light.launch()

def test_faults():
    light.launch()
    raise RuntimeError("CUDA error: an illegal memory access was encountered")

def test_later():
    light.launch()
    raise RuntimeError("CUDA error: an illegal memory access was encountered")
"""


@pytest.mark.parametrize("options", [[], ["-p", "xdist.plugin", "-n", "1"]])
def test_run_labels_tests_without_the_plugin_and_a_fault_names_its_test(options, tmp_path):
    (tmp_path / "test_it.py").write_text(LABELLED_TESTS)
    env = {"PYTHONPATH": PROGRAMS, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1, "TMPDIR": tmp_path}
    record(tmp_path / "logs", "-m", "pytest", *options, cwd=tmp_path, env=env, status=1)
    [kernel] = tpreport.read(tmp_path / "logs").kernels
    tests = [launch.call.test for launch in kernel.launches]
    assert tests == [f"test_it.py::test_{name}" for name in ("first", "faults", "later")]
    [finding] = report(tmp_path / "logs")["findings"]
    assert "(in `test_it.py::test_faults`)" in finding["message"]
    assert [suspect["launches"] for suspect in finding["suspects"]] == [2]
