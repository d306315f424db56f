"""Arguments that cause compilations, and the cures for them."""

import pytest
from helpers import by_name, records, report, write_records
from tuning_runs import repeated_work_under_peer


@pytest.fixture(scope="module")
def logs(recorded):
    return recorded("repeated_work.py", "sm_90")


@pytest.fixture(scope="module")
def kernels(logs):
    return by_name(report(logs)["kernels"])


def recompiles(kernel):
    return [finding for finding in kernel["findings"] if finding["rule"] == "recompiles"]


def test_an_argument_that_merely_changes_along_is_not_blamed(kernels):
    [finding] = recompiles(kernels["bystander"])
    assert finding["message"].startswith("`T` caused 6 compilations")
    assert "`n`" not in finding["message"] + finding["advice"]


def test_one_cause_in_two_arguments_is_one_finding(kernels):
    [finding] = recompiles(kernels["pair"])
    assert finding["severity"] == "warning"
    assert finding["message"].count("costing") == 1
    assert finding["message"].endswith("`CHUNKS` changed with it.")


@pytest.mark.parametrize(
    ("name", "advice", "cured"),
    [
        ("pair", "Pass `T` and `CHUNKS` at run time, without `tl.constexpr`.", "pair_at_run_time"),
        ("unrolled", "Round `STEPS` up with `triton.next_power_of_2`, and mask the excess.", "unrolled_and_rounded"),
        ("counted", "Add `count` to `do_not_specialize`.", "counted_unspecialised"),
    ],
)
def test_the_advice_cures(name, advice, cured, kernels):
    [finding] = recompiles(kernels[name])
    assert finding["advice"] == advice
    assert recompiles(kernels[cured]) == []
    assert len(kernels[cured]["variants"]) < len(kernels[name]["variants"])


@pytest.mark.parametrize("name", ["block_sizes", "modes", "three_widths", "fill"])
def test_compilations_that_no_advice_would_spare(name, kernels):
    assert len(kernels[name]["variants"]) >= 3
    assert recompiles(kernels[name]) == []


def test_one_compilation_on_each_rank_is_no_recompilation(once, tmp_path):
    items = records(repeated_work_under_peer(once))
    compilations = [item for item in items if item["event_type"] == "compilation"]
    of_pair = [item for item in compilations if item["payload"]["metadata"]["name"] == "pair"]
    [together] = report(write_records(tmp_path / "one.ndjson", of_pair))["kernels"]
    assert len(recompiles(together)) == 1
    for rank, item in enumerate(of_pair):
        write_records(tmp_path / f"ranks/trace_rank_{rank}_.ndjson", [item | {"pid": rank}])
    [apart] = report(tmp_path / "ranks")["kernels"]
    assert recompiles(apart) == []
