"""Runs whose autotuners chose differently."""

import json

from helpers import Page, cli, page_of
from tuning_runs import timed_tuning


def test_the_old_winner_is_compared_with_the_new(once):
    old, new = timed_tuning(once) / "small wins", timed_tuning(once) / "spilling wins"
    [kernel] = json.loads(cli("diff", old, new, "--json", "--fail-on", "regression", status=1).stdout)
    winner = {"what": "autotune winner for n=32, float32", "old": "BLOCK=128", "new": "BLOCK=8192", "regression": False}
    assert winner in kernel["changes"]
    [variant] = kernel["variants"]
    changes = {change["what"]: change for change in variant["changes"]}
    assert variant["winners"] and "tensor<8192x" in variant["ir_diff"]
    assert changes["spill bytes"]["regression"]
    assert "launches" not in changes


def test_the_terminal_and_the_page_say_so(once, tmp_path):
    old, new = timed_tuning(once) / "spilling wins", timed_tuning(once) / "small wins"
    text = cli("diff", old, new, "--fail-on", "regression").stdout
    assert "autotune winner for n=32, float32: BLOCK=8192 → BLOCK=128" in text
    cli("build", new, "--baseline", old, "-o", tmp_path / "site")
    assert "against new winner" in Page(page_of(tmp_path / "site", "centre")).text


def test_the_same_winner_is_no_change(once):
    assert (
        cli("diff", timed_tuning(once) / "small wins", timed_tuning(once) / "small wins again").stdout == "No change.\n"
    )


def test_a_run_without_a_gpu_has_no_winner(run_of):
    def tuned_with(*blocks):
        configs = ", ".join(f"triton.Config({{'WIDTH': {block}}})" for block in blocks)
        edits = {
            "@triton.jit\ndef centre": f"@triton.autotune([{configs}], key=[])\n@triton.jit\ndef centre",
            ", WIDTH=1024, num_warps=1": "",
        }
        return run_of(f"first-{blocks[0]}", edits)

    text = cli("diff", tuned_with(64, 128), tuned_with(128, 64)).stdout
    assert "changed: centre" in text
    assert "winner" not in text
