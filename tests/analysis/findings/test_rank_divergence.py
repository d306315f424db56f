"""Ranks that used different variants."""

import pytest
from helpers import by_name, records, report, write_records
from tuning_runs import timed_tuning


@pytest.mark.parametrize("launches", [True, False])
def test_the_odd_rank_and_its_variant_are_named(launches, peer_logs, tmp_path):
    items = [item for item in records(peer_logs) if launches or item["event_type"] == "compilation"]
    odd = by_name(report(peer_logs)["kernels"])["add"]["variants"][1]["hash"]
    for rank in range(3):
        own = [item | {"pid": rank} for item in items if rank == 2 or odd not in str(item)]
        write_records(tmp_path / f"trace_rank_{rank}_.ndjson", own)
    kernels = by_name(report(tmp_path)["kernels"])
    [finding] = kernels["add"]["findings"]
    assert "(groups: 0, 1 | 2): n i32, ×16 or i32" in finding["message"] and finding["variant"] == odd
    assert finding["severity"] == "info"
    assert kernels["activate"]["findings"] == []


def test_corpus_ranks_with_different_configs(corpus):
    [add] = report(corpus / "ranks")["kernels"]
    [finding] = add["findings"]
    assert (finding["rule"], finding["severity"]) == ("rank-divergence", "warning")
    assert "BLOCK 256 or 512" in finding["message"]


@pytest.mark.parametrize(
    ("name", "advice"), [("ranks disagree", "Pin one autotune config"), ("ranks unlike", "Make `BLOCK` alike")]
)
def test_the_advice_cures(name, advice, once):
    [kernel] = report(timed_tuning(once) / name)["kernels"]
    [finding] = [finding for finding in kernel["findings"] if finding["rule"] == "rank-divergence"]
    assert finding["severity"] == "warning"
    assert finding["advice"].startswith(advice)
    pinned = report(timed_tuning(once) / "ranks pinned")
    assert pinned["environment"]["ranks"] == [0, 1]
    assert pinned["kernels"][0]["findings"] == []
