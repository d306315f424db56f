"""Kernels are paired although their lines, hashes and numbers differ."""

import json
import re

from helpers import (
    EXAMPLE_LOGS,
    ROOT,
    cli,
    need,
    records,
    write_records,
)

OLDER_PYTHON = ROOT / ".venv-3.12/bin/python"  # with Triton 3.6


def test_no_change_from_itself_or_a_moved_copy(run_of):
    old, moved = run_of("old"), run_of("moved", {"@triton.jit\ndef centre": "\n@triton.jit\ndef centre"})
    assert cli("diff", old, moved, "--tensors", "--fail-on", "regression").stdout == "No change.\n"
    assert cli("diff", EXAMPLE_LOGS, EXAMPLE_LOGS).stdout == "No change.\n"


def test_kernels_match_across_triton_versions(run_of):
    need(OLDER_PYTHON.exists(), "Python 3.12 with Triton 3.6 (.venv-3.12)")
    older = run_of("3.6", python=OLDER_PYTHON)
    changes = json.loads(cli("diff", older, run_of("old"), "--json").stdout)
    assert {one["status"] for kernel in changes for one in (kernel, *kernel["variants"])} == {"changed"}
    assert "3.6.0" in [change["old"] for change in changes[0]["variants"][0]["changes"]]


def test_inductor_renumbering_is_no_change(recorded, tmp_path):
    cli("export", recorded("compiled_model.py", "sm_90"), "-o", tmp_path / "old")
    text = json.dumps(records(tmp_path / "old"))
    text = re.sub(r"(triton_\w+?_)(\d+)\b", lambda match: f"{match[1]}{int(match[2]) + 7}", text)
    write_records(tmp_path / "new", json.loads(text.replace('"hash": "', '"hash": "ff')))
    assert cli("diff", tmp_path / "old", tmp_path / "new").stdout == "No change.\n"
