"""Findings are compared by what they are, not by how many there are."""

import json

import pytest
from helpers import cli, record

from tpreport.analysis.findings import Finding
from tpreport.analysis.report import SuspectKernel
from tpreport.compare import findings
from tpreport.model import Run

FAILING = """
import contextlib, triton, triton.language as tl
@triton.jit
def checked(n):
    tl.static_assert(True, "too wide")
    tl.static_assert(False, "too narrow")
with contextlib.suppress(triton.TritonError):
    checked[(1,)](2)
"""


@pytest.fixture(scope="module")
def failing_run(once):
    def get(name, text):
        def make(folder):
            (folder / "program.py").write_text(text)
            record(folder / "logs", folder / "program.py", status=None)

        return once(f"failing-{name}", make) / "logs"

    return get


def test_a_failure_that_replaces_another_is_a_regression(failing_run):
    old, new = failing_run("old", FAILING), failing_run("other", FAILING.replace("True", "False"))
    [kernel] = json.loads(cli("diff", old, new, "--json", "--fail-on", "regression", status=1).stdout)
    came, went = kernel["changes"]
    assert "too wide" in came["what"] and (came["old"], came["new"]) == ("absent", "error")
    assert "too narrow" in went["what"] and not went["regression"]


def test_the_same_message_from_another_line_is_a_regression(failing_run):
    other_line = failing_run("line", FAILING.replace("False", "1 > 2"))
    cli("diff", failing_run("old", FAILING), other_line, "--fail-on", "regression", status=1)


def test_the_same_failure_after_an_edit_elsewhere_is_none(failing_run):
    edited = failing_run("edited", FAILING.replace("(n):\n", "(n):\n    n += 1\n"))
    assert "0 regressions" in cli("diff", failing_run("old", FAILING), edited, "--fail-on", "regression").stdout


def test_a_finding_of_the_run_is_a_change_without_a_page(failing_run, tmp_path):
    aborts = "import os; os.abort()\n"
    old, new = failing_run("old", FAILING), failing_run("aborts", FAILING + aborts)
    cli("build", new, "--baseline", old, "-o", tmp_path / "site", "--fail-on", "regression", status=1)
    [change] = json.loads((tmp_path / "site/report.json").read_text())["changes"]
    assert (change["name"], change["slug"]) == ("(the run)", None)


@pytest.fixture
def regresses(monkeypatch):
    """Whether going from one finding to another is a regression."""

    def check(old, new, severities=("warning", "warning")):
        found = iter([Finding("rule", severity, text, "")] for severity, text in zip(severities, (old, new)))
        monkeypatch.setattr(findings, "run_findings", lambda run: next(found))
        return any(change.regression for change in findings.run_finding_changes(Run(), Run()))

    return check


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Spills 1 register to 96 B.", "Spills 1,200 registers to 1.5 KiB."),
        ("`x` held 3 NaN values before launch 0.", "`x` held 1 NaN value before launch 17."),
        ("`T` caused 5 compilations (1; 2), costing 0.3 s.", "`T` caused 9 compilations (1; 2; 3; …)."),
        ("Variant 0a1b2c3d failed in a.py::test_one[8 x].", "Variant ffe01d22 failed in b.py::test_two."),
        ("A process crashed.", "2 processes (ranks 0, 1) crashed."),
        ("Too narrow.", "Too narrow. (in the test `a.py::test_one[8 x]`)"),
        ("`triton_poi_fused_add_3` faulted at 0x7f00.", "`triton_poi_fused_add_12` faulted at 0xbeef."),
    ],
)
def test_what_varies_from_run_to_run_is_no_regression(old, new, regresses):
    assert not regresses(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("`x` held NaN.", "`y` held NaN."),
        ("`pair[0]` held NaN.", "`pair[1]` held NaN."),
        ("Ended by SIGSEGV.", "Ended by SIGABRT."),
        ("fp16 is not supported.", "fp64 is not supported."),
    ],
)
def test_another_cause_is_a_regression(old, new, regresses):
    assert regresses(old, new)


def test_a_fault_is_the_same_whatever_was_launched_before_it(monkeypatch):
    def fault(name):
        suspects = (SuspectKernel(name, f"{name}.html", 1, 0, 0),)
        return [Finding("gpu-fault", "error", f"Illegal access. The cause may be `{name}`.", "", suspects=suspects)]

    found = iter([fault("add"), fault("scale")])
    monkeypatch.setattr(findings, "run_findings", lambda run: next(found))
    assert findings.run_finding_changes(Run(), Run()) == []


def test_only_a_rise_in_severity_is_a_regression(regresses):
    assert regresses("Ended.", "Ended.", ("warning", "error"))
    assert regresses("Ended.", "Ended.", ("info", "warning"))
    assert not regresses("Ended.", "Ended.", ("error", "warning"))
