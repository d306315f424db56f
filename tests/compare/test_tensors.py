"""Saved tensors, launch by launch."""

from helpers import cli


def test_tensors_within_a_tolerance(run_of):
    old, new = run_of("old"), run_of("shifted", {"16384)": "16384) + 0.01"})
    text = cli("diff", old, new, "--tensors", "--fail-on", "regression", status=1).stdout
    assert "16,384 of 16,384 values differ, by up to 0.01" in text and "old_only" not in text
    assert cli("diff", old, new, "--tensors", "--atol", "0.1").stdout == "No change.\n"
