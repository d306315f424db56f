"""Options, and set-ups in which nothing can be recorded."""

import json
import sys

import pytest
import triton
from helpers import PROGRAMS, cli, counts, record, records

import tpreport


def test_options_and_tritonparse_variables(tmp_path):
    variables = {
        "TRITON_TRACE": tmp_path / "logs",
        "TRITONPARSE_KERNEL_ALLOWLIST": "act*,none",
        "TRITONPARSE_DUMP_SASS": 1,
    }
    variables |= {"MY_TOKEN": "hunter2", "TRITON_DISABLE_LINE_INFO": 0}
    cli("run", "--target", "sm_80", "--compilations-only", "--", sys.executable, PROGRAMS / "small.py", env=variables)
    run = tpreport.read(tmp_path / "logs")
    assert counts(run) == {"activate": (1, 0)}
    [variant] = run.kernels[0].variants
    assert "LDG" in variant.stage("sass")
    assert variant.environment["TRITON_DISABLE_LINE_INFO"] == "false"
    assert "hunter2" not in json.dumps(records(tmp_path / "logs"))


def test_interpreter_mode_is_explained(tmp_path):
    record(tmp_path / "logs", "-c", "import triton", options=[], env={"TRITON_INTERPRET": 1})
    assert "TRITON_INTERPRET=1" in cli("info", tmp_path / "logs", status=2).stderr


def test_an_old_triton_is_refused_by_name(monkeypatch, tmp_path):
    monkeypatch.setattr(triton, "__version__", "3.3.1")
    with pytest.raises(tpreport.TpreportError, match=r"3\.4 or newer, not 3\.3\.1"):
        tpreport.record(tmp_path).start()
