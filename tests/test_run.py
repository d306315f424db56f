"""`tpreport run` and the pytest plugin, as wrappers."""

import json
import signal
import subprocess
import sys

import pytest
from helpers import PROGRAMS, TPREPORT, Page, cli, execute, page_of, record


def test_streams_and_status_pass_through(tmp_path):
    result = cli("run", "-o", tmp_path, "--", "sh", "-c", "cat; echo warn >&2; exit 7", input="hello", status=7)
    assert result.stdout == "hello" and result.stderr.startswith("warn\ntpreport: nothing was recorded")
    assert "cannot run" in cli("run", "-o", tmp_path, "--", tmp_path / "absent", status=127).stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_signals_reach_the_command(number, tmp_path):
    code = f"import signal, sys, time; signal.signal({int(number)}, lambda *a: sys.exit(42)); print(flush=True); time.sleep(60)"
    with subprocess.Popen(
        [*TPREPORT, "run", "-o", tmp_path, "--", sys.executable, "-c", code],
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as child:
        child.stdout.readline()
        child.send_signal(number)
        assert child.wait(30) == 42


def test_an_existing_sitecustomize_runs_and_little_is_imported(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('theirs')")
    code = "import sys; print(sorted(name for name in sys.modules if name.startswith('tpreport') or name in ('triton', 'json')))"
    result = record(tmp_path / "logs", "-c", code, env={"PYTHONPATH": tmp_path})
    assert result.stdout == "theirs\n" * 2 + "['tpreport', 'tpreport.capture', 'tpreport.capture.imports']\n"


def test_the_site_is_built_when_a_shell_script_fails(tmp_path):
    command = ["sh", "-c", f"{sys.executable} {PROGRAMS}/failures.py frontend; exit 3"]
    cli("run", "-o", tmp_path / "logs", "--target", "sm_90", "--site", tmp_path / "site", "--", *command, status=3)
    assert "1 failure" in Page(tmp_path / "site/index.html").text


def test_the_commands_interpreter_needs_only_torch_and_triton(tmp_path):
    code = "import runpy, sys; sys.modules.update(dict.fromkeys(['msgspec', 'isal', 'zstandard', 'click'])); runpy.run_path('small.py', run_name='__main__')"
    assert (
        "tpreport:" not in record(tmp_path, "-c", code, options=["--target", "sm_90", "--blobs"], cwd=PROGRAMS).stderr
    )
    assert "activate" in cli("info", tmp_path).stdout


@pytest.mark.parametrize("workers", ["0", "2"])
def test_pytest_plugin(workers, tmp_path):
    (tmp_path / "test_kernels.py").write_text(
        "import pytest, torch\nfrom zoo import add\n"
        "@pytest.mark.parametrize('n', [16, 32, 48])\n"
        "def test_add(n):\n    x = torch.zeros(64)\n    add[(1,)](x, x, x, n, BLOCK=64)\n    assert n < 48\n"
    )
    command = [sys.executable, "-m", "pytest", "-n", workers, "--tpreport", "site", "--tpreport-target", "gfx942"]
    assert (
        "1 kernel, 1 variant, 3 launches"
        in execute(*command, cwd=tmp_path, env={"PYTHONPATH": PROGRAMS}, status=1).stdout
    )
    text = Page(page_of(tmp_path / "site", "add")).text
    assert all(f"test_kernels.py::test_add[{n}]" in text for n in (16, 32, 48))
    assert json.loads((tmp_path / "site/report.json").read_text())["kernels"][0]["findings"] == []
