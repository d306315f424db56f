"""A kernel that got worse, beside one that was renamed."""

import re

import pytest
from helpers import Page, cli, page_of


@pytest.fixture
def old(run_of):
    return run_of("old")


@pytest.fixture
def new(run_of):
    return run_of("new", {"WIDTH=1024": "WIDTH=16384", "(x))": "(x) * 2)", "old_only": "new_only"})


def test_a_regression_is_shown_and_fails(old, new):
    text = cli("diff", old, new, "--ir", "--fail-on", "regression", status=1).stdout
    assert "added: new_only" in text
    assert "removed: old_only" in text
    assert "WIDTH: 1024 → 16384" in text
    assert "instructions at `x = tl.load" in text
    assert "arith.mulf" in text
    assert "+    tl.store" in text
    assert re.search(r"spill bytes: 0 → [\d,]+  \(regression\)", text)


def test_an_improvement_is_no_regression(old, new):
    assert "0 regressions" in cli("diff", new, old, "--fail-on", "regression").stdout


def test_a_build_fails_only_after_it_has_written_the_report(old, new, tmp_path):
    site, summary = tmp_path / "site", tmp_path / "summary"
    cli("build", new, "--baseline", old, "-o", site, "--fail-on", "regression", "--summary", summary, status=1)
    assert "spill bytes (regression)" in Page(page_of(site, "centre")).text
    assert "**spill bytes 0 →" in summary.read_text()
