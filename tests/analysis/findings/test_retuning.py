"""Autotune keys that take many values, and the cures for them."""

import re

import pytest
from helpers import by_name, records, report, rules, write_records
from tuning_runs import repeated_work_under_peer, timed_tuning


@pytest.fixture(scope="module")
def kernels(recorded):
    return by_name(report(recorded("repeated_work.py", "sm_90"))["kernels"])


def retuning(kernel):
    return [finding for finding in kernel["findings"] if finding["rule"] == "retuning"]


FORTY_TUNINGS = "The autotuner ran 40 times, because its key holds `n` (1000, 2000, 3000, 4000, …)"


def test_the_argument_is_named_and_made_up_timings_give_no_time(kernels):
    [finding] = retuning(kernels["length_key"])
    assert (finding["severity"], finding["message"]) == ("warning", f"{FORTY_TUNINGS}.")


@pytest.mark.parametrize(
    ("advice", "cured"), [("Take `n` out of `key`.", "length_not_in_key"), ("`triton.next_power_of_2`", "bucket_key")]
)
def test_the_advice_cures(advice, cured, kernels):
    [finding] = retuning(kernels["length_key"])
    assert advice in finding["advice"]
    assert retuning(kernels[cured]) == []


def test_a_handful_of_shapes_is_no_alarm(kernels):
    assert retuning(kernels["few_shapes"]) == []


def test_the_time_lost(once):
    [kernel] = report(timed_tuning(once) / "many lengths")["kernels"]
    [finding] = retuning(kernel)
    number, unit = re.search(r"ran 20 times.*its trials took ([\d.]+) (m?s)\.", finding["message"]).groups()
    assert float(number) * (1000 if unit == "s" else 1) >= 200  # 40 trials sleep for 5 ms each


def test_the_same_keys_on_several_ranks_are_no_alarm(once):
    whole = report(timed_tuning(once) / "ranks share keys")
    assert whole["environment"]["ranks"] == [0, 1]
    assert rules(whole["kernels"][0], "warning") == set()


@pytest.mark.parametrize("dropped", ["autotune", "launch"])
def test_tritonparse_logs_with_either_kind_of_evidence(dropped, once, tmp_path):
    items = [item for item in records(repeated_work_under_peer(once)) if item["event_type"] != dropped]
    kernels = by_name(report(write_records(tmp_path / "log.ndjson", items))["kernels"])
    assert [name for name, kernel in kernels.items() if retuning(kernel)] == ["length_key"]
    assert retuning(kernels["length_key"])[0]["message"].startswith(FORTY_TUNINGS)
