"""No input or option gives a traceback, and a report that could not be built is a failure."""

import shlex

import pytest
from helpers import EXAMPLE_LOGS, cli

import tpreport

ODD_USES = [
    "build LOGS -o file/below",
    "build LOGS -o loop",
    "build LOGS -o loop/below",
    "build LOGS -o /",
    "build LOGS -o /proc/nowhere",
    f"build LOGS -o {'n' * 300}",
    f"build {'n' * 300}",
    "build loop",
    "build LOGS --notes .",
    "build LOGS --summary .",
    "build LOGS --baseline file",
    "build LOGS --source-root file",
    "build LOGS --blob-budget lots",
    "build LOGS --kernel '[z-a]'",
    "info LOGS --kernel ''",
    "reproduce LOGS --kernel scale -o file",
    "reproduce LOGS --kernel scale --template file",
    "reproduce LOGS --kernel scale --launch 99999999999999999999999",
    "reproduce LOGS --variant zz",
    "diff LOGS LOGS --atol -1 --tensors",
    "extract LOGS -o file",
    "export LOGS -o file",
    "run --target h100 -- true",
    "run --site site -- true",
]


@pytest.mark.parametrize("use", ODD_USES, ids=lambda use: use[:50])
def test_a_use_that_cannot_work_gets_a_sentence(use, tmp_path):
    (tmp_path / "file").write_bytes(b"\xff{% nonsense")
    (tmp_path / "loop").symlink_to("loop")
    words = [EXAMPLE_LOGS if word == "LOGS" else word for word in shlex.split(use)]
    assert "Traceback" not in cli(*words, cwd=tmp_path, status=2).stderr


def test_text_that_is_not_utf8_is_taken(tmp_path):
    odd = "caf\udce9"
    cli("build", EXAMPLE_LOGS, "-o", tmp_path / odd, "--title", odd, "--summary", tmp_path / "summary")
    assert (tmp_path / odd / "index.html").exists()
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs" / f"{odd}.ndjson").write_bytes((EXAMPLE_LOGS / "amd.ndjson").read_bytes() + b"cut")
    assert "1 skipped record" in cli("build", tmp_path / "logs", "-o", tmp_path / "site").stdout


def test_the_commands_own_status_comes_before_the_reports(tmp_path):
    cli("run", "--site", "site", "--", "sh", "-c", "exit 7", cwd=tmp_path, status=7)


@pytest.mark.parametrize("option", [{"blob_limit": "1GB"}, {"blob_skip": -1}, {"target": 90}])
def test_record_refuses_a_wrong_option_at_once(option, tmp_path):
    with pytest.raises(tpreport.TpreportError, match="must"):
        tpreport.record(tmp_path, **option)
