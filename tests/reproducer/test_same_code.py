"""A script compiles to the recorded code, or fails as the recording did."""

import json

import pytest
from helpers import run_scripts
from script_tools import scripts


@pytest.mark.parametrize("target", ["sm_90", "gfx942"])
@pytest.mark.parametrize("program", ["zoo.py", "awkward.py", "compiled_model.py"])
def test_every_script_gives_the_same_code_with_the_sources_gone(program, target, recorded, site_of):
    site = site_of(recorded(program, target))
    variants = [v for kernel in json.loads((site / "report.json").read_text())["kernels"] for v in kernel["variants"]]
    results = run_scripts([site / v["reproducer"] for v in variants if v["role"] == "launched"], "--compile-only")
    assert len(results) >= 2
    assert {name: text for name, (status, text) in results.items() if status or "same code: yes" not in text} == {}
    assert not any("recorded IR" in text for _, text in results.values())


def test_verdicts_other_than_yes(recorded, site_of, tmp_path):
    site = site_of(recorded("zoo.py", "sm_90"))
    edits = {
        "scale_by_closure": ("constexpr(3.0)", "constexpr(4.0)"),
        "add": ("'BLOCK': 256", "'BLOCK': 512"),
        "attention": ("1.4426950408889634", "1.5"),
    }
    for name, (old, new) in edits.items():
        (tmp_path / f"{name}-edited.py").write_text(scripts(site, f"{name}-*")[0].read_text().replace(old, new))
    assert [
        (status, text.split("\n")[-2]) for status, text in run_scripts(tmp_path.glob("*.py"), "--compile-only").values()
    ] == [(1, "same code: no")] * 3
    [(status, text)] = run_scripts(scripts(site, "attention-*"), "--target", "gfx950").values()
    assert status == 0 and "same code: not comparable" in text


@pytest.mark.parametrize(
    ("kind", "name", "words"),
    [
        ("frontend", "mismatched_shapes", "incompatible dimensions at index 0: 32 and 64"),
        ("global", "forbidden_global", "Cannot access global variable Settings"),
        ("pass", "unsupported_rounding", "Unsupported rounding mode"),
        ("ptxas", "bad_assembly", "PTXASError"),
        ("shared-memory", "oversized_tiles", "Required: 393216, Hardware limit: 232448"),
    ],
)
def test_a_failure_fails_the_same_way(kind, name, words, recorded, site_of):
    [script] = scripts(site_of(recorded("failures.py", "sm_90", kind, status=1)), f"{name}-*")
    [(status, text)] = run_scripts([script]).values()
    assert status == 1 and words in text
    assert "def allocate" not in script.read_text()


def test_tritonparse_logs_use_source_when_whole_and_ir_otherwise(peer_logs, site_of):
    results = run_scripts(scripts(site_of(peer_logs)), "--compile-only")
    assert sorted(
        (name[:3], "recorded IR" in text, "same code: yes" in text) for name, (_, text) in results.items()
    ) == [
        ("act", True, True),
        ("add", False, True),
        ("add", False, True),
    ]
