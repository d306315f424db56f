"""Constants that hold other values: a script behaves as recorded, and only what a kernel reads is recorded."""

import pytest
import triton
from helpers import by_name, contents, decoded, records, run_scripts, write_records
from script_tools import scripts

import tpreport
from tpreport.commands.reproduce import reproduce
from tpreport.model import Group, Scalar, Symbol
from tpreport.model.values import show
from tpreport.reproducer.namespace import Incomplete, Namespace

FAILURES = {
    "by_enum_class": "Cannot access global variable Mode",
    "no_parameters": "arange's range must be a power of 2",
    "crowded": "out of resource: threads, Required: 2048, Hardware limit: 1024",
}
UNCLEAR = {"by_property", "by_whole_dict", "by_computed_key"}


@pytest.fixture
def logs(recorded):
    return recorded("held_constants.py", "sm_90")


def test_scripts_behave_as_recorded(logs, site_of):
    results = run_scripts(scripts(site_of(logs)), "--compile-only")
    assert len(results) == sum(len(kernel.variants) for kernel in tpreport.read(logs).kernels) >= 14
    for name, (status, text) in results.items():
        kernel = name.partition("-")[0]
        assert status == (kernel in FAILURES), text
        assert FAILURES.get(kernel, "same code: yes") in text, name
        assert ("recorded IR" in text) == (kernel in UNCLEAR), text


def test_nothing_unread_is_in_the_log_or_the_report(logs, site_of):
    files = contents(logs) | contents(site_of(logs))
    texts = [(name, text) for name, data in files.items() for text in decoded(name, data)]
    assert any("tt.func private" in text for _, text in texts)
    assert {name for name, text in texts if "hidden-token" in text or "hidden-in-source" in text} == set()


def test_variants_differ_in_what_is_read(logs):
    kernels = by_name(tpreport.read(logs).kernels)

    def constants(name):
        return [show(variant.parameters[1].value) for variant in kernels[name].variants]

    assert constants("by_dataclass") == ["Tile(scale=0.5, size=64)", "Tile(scale=0.5, size=128)"]
    assert constants("by_property") == ["Tile(size=32, …)"]
    assert constants("by_member") == ["Mode.UP", "Mode.DOWN"]
    assert constants("by_named_tuple") == ["Job(size=64, act='relu', token=…)"]


@pytest.mark.skipif(triton.__version__.startswith("3.4"), reason="needs tensor memory to be checked on loading")
def test_too_much_tensor_memory_fails_without_a_gpu(recorded, site_of):
    [script] = scripts(site_of(recorded("wide_accumulator.py", "sm_100", status=1)))
    [(status, text)] = run_scripts([script], "--compile-only").values()
    assert status == 1
    assert "out of resource: tensor memory" in text


@pytest.mark.parametrize(
    ("kind", "message", "note", "has_failed"),
    [
        ("interrupted", "", "was interrupted", False),
        ("KeyboardInterrupt", "", "was interrupted", False),
        ("NoAllocator", "Kernel requires a runtime memory allocation, but no allocator was set.", "sets one", True),
    ],
)
def test_errors_that_a_script_does_not_repeat(kind, message, note, has_failed, logs, tmp_path):
    items = records(logs)
    for item in items:
        if isinstance(item, dict) and item.get("error") and item.get("name") == "no_parameters":
            item["error"] |= {"type": kind, "message": message}
    run = tpreport.read(write_records(tmp_path / "log", items), kernels="no_parameters")
    path, script = reproduce(run, tmp_path, None, None, None)
    assert any(note in line for line in script.notes)
    assert ("# Failed:" in path.read_text()) == has_failed


def test_a_shortened_path_is_noted(logs, tmp_path):
    run = tpreport.read(logs, kernels="by_globals")
    scope = run.kernels[0].variants[0].definitions[0].scope
    scope["GLOBAL_JOB"] = Group("constexpr", (Scalar("str", "t.bin", shortened=True),), module="triton.language")
    _, script = reproduce(run, tmp_path, None, None, None)
    assert "A path in the constant `GLOBAL_JOB` was shortened; `--keep-paths` keeps it." in script.notes


@pytest.mark.parametrize(
    ("kind", "field"),
    [("class.A", "__init__"), ("object.A", "a=boom()"), ("enum.Enum.A", "_missing_"), ("enum.boom.A", "B")],
)
def test_a_log_cannot_give_a_class_behaviour(kind, field):
    with pytest.raises(Incomplete):
        Namespace(()).expression(Group(kind, (Symbol("math", "sqrt"),), (field,)))
