"""The GitHub Action, as far as it can be run without GitHub."""

import json
import os
import sys
from pathlib import Path

import pytest
import yaml
from helpers import EXAMPLE_LOGS, ROOT, Page, execute, need

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = ACTION["runs"]["steps"]


def expression_in(text):
    return text.removeprefix("${{").removesuffix("}}").strip()


def default_artifact(job, index, total):
    need((ROOT / "node_modules/@actions/expressions").exists(), "GitHub's expression evaluator (npm ci)")
    contexts = {"github": {"job": job}, "strategy": {"job-index": index, "job-total": total}}
    expression = expression_in(ACTION["inputs"]["artifact"]["default"])
    return execute("node", Path(__file__).with_name("evaluate.mjs"), expression, json.dumps(contexts)).stdout


def run_shell_steps(values, folder, runner):
    """Each step's exit status. `values` has what the steps' expressions stand for, and gains their outputs."""
    statuses = []
    outputs = folder / "outputs"
    for step in STEPS:
        if "run" not in step:
            continue
        outputs.write_text("")
        variables = {name: values[expression_in(text)] for name, text in step.get("env", {}).items()}
        variables |= runner | {"GITHUB_OUTPUT": outputs}
        result = execute("bash", "-eo", "pipefail", "-c", step["run"], cwd=folder, env=variables, status=None)
        statuses.append(result.returncode)
        for line in outputs.read_text().splitlines():
            name, _, value = line.partition("=")
            values[f"steps.{step['id']}.outputs.{name}"] = value
    return statuses


def test_a_job_without_a_matrix_uploads_under_the_plain_name():
    assert default_artifact("report", index=0, total=1) == "triton-report"


def test_each_leg_of_each_matrix_uploads_under_its_own_name():
    names = [default_artifact(job, index, total=2) for job in ("amd", "nvidia") for index in (0, 1)]
    assert names == ["triton-report-amd-0", "triton-report-amd-1", "triton-report-nvidia-0", "triton-report-nvidia-1"]


def test_the_steps_pass_actionlint(actionlint):
    """actionlint does not look into a composite action, so its steps become those of a reusable workflow."""
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    workflow = {
        "on": {"workflow_call": {"inputs": inputs}},
        "jobs": {"a": {"runs-on": "ubuntu-latest", "steps": STEPS}},
    }
    text = yaml.safe_dump(workflow)
    assert actionlint(text) == ""
    assert "misspelt" in actionlint(text.replace("inputs.artifact", "inputs.misspelt"))


@pytest.mark.parametrize("setup_python_works", [True, False])
def test_the_shell_steps_build_the_report_and_then_fail(setup_python_works, checkout, tmp_path):
    values = {f"inputs.{name}": spec["default"] for name, spec in ACTION["inputs"].items()}
    values |= {
        "inputs.logs": EXAMPLE_LOGS,
        "inputs.baseline": EXAMPLE_LOGS,
        "inputs.fail-on": "regression error",
        "inputs.title": "$(boom) 'x'",
    }
    own_python = tmp_path / "bin/python3"
    own_python.parent.mkdir()
    if setup_python_works:
        values["steps.python.outputs.python-path"] = sys.executable
        own_python.symlink_to("/bin/false")
    else:
        values["steps.python.outputs.python-path"] = ""
        own_python.symlink_to(sys.executable)
    runner = {
        "PATH": f"{own_python.parent}{os.pathsep}{os.environ['PATH']}",
        "RUNNER_TEMP": tmp_path,
        "GITHUB_ACTION_PATH": checkout,
        "GITHUB_STEP_SUMMARY": "summary",
    }
    assert run_shell_steps(values, tmp_path, runner) == [0, 0, 1]
    assert "$(boom) 'x'" in Page(tmp_path / "site/index.html").text
    assert "**failed** (error) in add\\_bias" in (tmp_path / "summary").read_text()
