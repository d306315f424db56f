"""A hook that a new Triton or torch has broken is named on the terminal and in the report."""

import json
import sys

import pytest
import triton
from helpers import Page, counts
from triton.compiler import compiler
from triton.runtime import autotuner

import tpreport
from tpreport.capture.patches import Patches


@pytest.fixture
def notes(tmp_path, capsys):
    """notes() starts and stops a recording, and gives the log's notes, which the terminal must have shown too."""

    def get():
        with tpreport.record(tmp_path):
            pass
        lines = [line for path in tmp_path.iterdir() for line in path.read_text().splitlines()]
        noted = [record["text"] for record in map(json.loads, lines) if record.get("type") == "note"]
        assert capsys.readouterr().err.splitlines() == [f"tpreport: {note}" for note in noted]
        return noted

    return get


def test_a_renamed_method_reaches_the_page(run_python, tmp_path):
    run, result = run_python("""
        from triton.runtime.autotuner import Autotuner

        Autotuner._measure = Autotuner._bench
        del Autotuner._bench
        with tpreport.record(logs, target="sm_90"):
            launch()
    """)
    note = (
        "Cannot attach to triton.runtime.autotuner.Autotuner._bench (this version does not have it), "
        "so the report will count autotune trials as ordinary launches."
    )
    assert run.notes == [note]
    assert result.stderr.count(f"tpreport: {note}") == 1
    assert counts(run) == {"add": (1, 1)}
    tpreport.build(tmp_path / "logs", tmp_path / "site")
    assert note in Page(tmp_path / "site/index.html").text


@pytest.mark.parametrize(
    ("owner", "name", "loss"),
    [
        (compiler.CompiledKernel, "launch_metadata", "will lack launches"),
        (compiler.CompiledKernel, "_init_handles", "will lack failures to load"),
        (compiler.ASTSource, "make_ir", "will lack failed compilations"),
        (autotuner.Autotuner, "run", "will lack autotuning results"),
        (autotuner, "Autotuner", "will lack autotuning results"),
    ],
)
def test_a_missing_method_or_class(owner, name, loss, monkeypatch, notes):
    if name == "run":
        monkeypatch.delattr(triton.KernelInterface, "run")
    monkeypatch.delattr(owner, name)
    [note] = notes()
    assert name in note
    assert loss in note


def test_a_compile_whose_variables_have_changed(monkeypatch, notes):
    monkeypatch.setattr(compiler, "compile", compiler.make_backend)
    [note] = notes()
    assert "has no variable metadata_group" in note


def test_a_recorder_that_cannot_load(monkeypatch, notes):
    monkeypatch.setitem(sys.modules, "tpreport.capture.recorder", None)
    [note] = notes()
    assert note.endswith("so nothing of this process will be recorded.")


def test_a_renamed_module():
    told = []
    patches = Patches(told.append)
    patches.attach("triton.runtime.renamed", lambda module: None, "it is lost")
    patches.undo()
    assert told == ["Cannot attach to triton.runtime.renamed (this version does not have it), so it is lost."]


def test_no_false_alarm_with_every_hooked_module_imported(run_python):
    run, result = run_python("""
        with tpreport.record(logs, timing=True):
            import torch._inductor.autotune_process
            import torch._inductor.runtime.triton_heuristics
            import triton.experimental.gluon._runtime
        with tpreport.record(logs, target="sm_90"):
            launch()
    """)
    assert run.notes == []
    assert "tpreport:" not in result.stderr
