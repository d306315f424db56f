"""The stand-in GPU's made-up timings."""

from helpers import Page, by_name, page_of

import tpreport


def test_a_dry_run_claims_no_timing_or_winner(recorded, site_of):
    logs = recorded("zoo.py", "sm_90")
    tunings = by_name(tpreport.read(logs).kernels)["matmul"].tunings
    assert [(tuning.winner, {trial.ms for trial in tuning.trials}) for tuning in tunings] == [(None, {None})] * 2
    text = Page(page_of(site_of(logs), "matmul")).text
    assert "launches did not run" in text
    assert "there is no winner" in text
