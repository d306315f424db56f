"""Autotuning per key."""

import tpreport


def test_autotune_keys_stay_apart(recorded):
    [kernel] = tpreport.read(recorded("symptoms.py", "sm_90"), kernels="loser_spills").kernels
    assert [tuning.key for tuning in kernel.tunings] == ["n=32, float32", "n=64, float32"]


def test_trials_that_no_launch_follows_have_no_winner(corpus, facts_of):
    assert [tuning.winner for tuning in facts_of(corpus / "amd-gfx942", "matmul").tunings] == [None]


def test_keys_and_winners_are_inferred_from_launches(corpus, facts_of):
    tunings = facts_of(corpus / "zoo", "matmul").tunings
    outcomes = [("K=200" in tuning.key, len(tuning.trials), tuning.winner) for tuning in tunings]
    assert outcomes == [(False, 3, 0), (True, 3, 1)]
