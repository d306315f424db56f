"""How a child process comes to record itself."""

import textwrap

from helpers import NO_COVERAGE, PROGRAMS, cli, record


def test_an_existing_sitecustomize_runs_and_little_is_imported(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('theirs')")
    code = textwrap.dedent("""
        import sys
        print(sorted(name for name in sys.modules if name.startswith("tpreport") or name in ("triton", "json")))
    """)
    result = record(tmp_path / "logs", "-c", code, env={"PYTHONPATH": tmp_path} | NO_COVERAGE)
    ours = ["tpreport", "tpreport.capture", "tpreport.capture.children", "tpreport.capture.imports"]
    assert result.stdout == f"theirs\ntheirs\n{ours}\n"


def test_the_commands_interpreter_needs_only_torch_and_triton(tmp_path):
    code = textwrap.dedent("""
        import runpy, sys
        sys.modules.update(dict.fromkeys(["msgspec", "isal", "zstandard", "click"]))
        runpy.run_path("small.py", run_name="__main__")
    """)
    result = record(tmp_path, "-c", code, options=["--target", "sm_90", "--blobs"], cwd=PROGRAMS)
    assert "tpreport:" not in result.stderr
    assert "activate" in cli("info", tmp_path).stdout
