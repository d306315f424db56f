import pytest
from helpers import PROGRAMS, Page, by_name, page_of, records, report, rules, write_records

import tpreport


@pytest.fixture(scope="module")
def kernels(recorded):
    return by_name(report(recorded("symptoms.py", "sm_90"))["kernels"])


def source_lines(finding):
    places = (line.rpartition(":") for line in finding["lines"])
    return [(PROGRAMS / file).read_text().split("\n")[int(number) - 1].strip() for file, _, number in places]


@pytest.mark.parametrize("name", ["plain_add", "sine", "gather_sum", "wide_index"])
def test_no_false_alarm(name, kernels):
    assert kernels[name]["findings"] == []


@pytest.mark.parametrize(
    ("name", "rule", "severity", "words", "line"),
    [
        ("spilling", "spills", "warning", "255 registers", None),
        ("spilling", "low-occupancy", "warning", "8 of 64 warps", None),
        ("column_sum", "narrow-access", "warning", "`x_ptr` in a loop move 4 bytes", "total += tl.load"),
        ("transposing", "convert-in-loop", "warning", "4,096 elements", "tl.store(out_ptr + step"),
        ("per_batch", "recompiles", "warning", "`BATCH` caused 6 compilations", None),
        ("per_integer", "recompiles", "info", "`count` caused 3 compilations (1; i32; i32, ×16), costing", None),
        (
            "narrow_index",
            "offset-overflow",
            "warning",
            "2,147,483,649 elements",
            "tl.store(x_ptr + tl.program_id(0) * 1024",
        ),
    ],
)
def test_each_symptom_is_found(name, rule, severity, words, line, kernels):
    [finding] = [finding for finding in kernels[name]["findings"] if finding["rule"] == rule]
    assert finding["severity"] == severity and words in finding["message"]
    assert line is None or source_lines(finding)[0].startswith(line)


def test_a_stack_is_not_a_spill(kernels):
    [sine] = kernels["sine"]["variants"]
    assert sine["local_bytes"] > 0 and sine["spill_bytes"] == 0


def test_a_losing_config_raises_no_warning(kernels):
    kernel = kernels["loser_spills"]
    assert (rules(kernel), rules(kernel, "warning", "error"), kernel["spills"]) == ({"spills"}, set(), False)


def test_non_finite_inputs_but_not_outputs(recorded, kernels, tmp_path):
    assert kernels["copy"]["findings"] == []  # without a GPU, inputs may be outputs that were never computed
    items = [
        item | {"dry": False} if "tpreport" in item else item for item in records(recorded("symptoms.py", "sm_90"))
    ]
    [finding] = by_name(report(write_records(tmp_path / "log", items))["kernels"])["copy"]["findings"]
    assert (finding["rule"], finding["message"]) == ("non-finite", "`x_ptr` held 3 NaN values before launch 0.")


def test_autotune_keys_stay_apart(recorded):
    [kernel] = tpreport.read(recorded("symptoms.py", "sm_90"), kernels="loser_spills").kernels
    assert [tuning.key for tuning in kernel.tunings] == ["n=32, float32", "n=64, float32"]


def test_why_each_variant_exists(recorded):
    kernels = by_name(report(recorded("zoo.py", "sm_90"))["kernels"])
    assert [variant["reasons"] for variant in kernels["add"]["variants"]] == [
        ["first compilation"],
        ["`n` is not a multiple of 16"],
        ["`n` = 1 became a constant"],
        ["`x_ptr` is not 16-byte aligned"],
    ]
    assert all(variant["reasons"][0] == "autotune config" for variant in kernels["matmul"]["variants"])


@pytest.mark.parametrize("source", ["corpus", "gfx90a"])
def test_amd_names_the_load_that_stayed_global(source, request):
    get = request.getfixturevalue
    kernels = by_name(
        report(get("corpus") / "amd-gfx942" if source == "corpus" else get("recorded")("cpu_tensors.py", source))[
            "kernels"
        ]
    )
    [finding] = kernels["pick"]["findings"]
    assert (finding["rule"], finding["lines"]) == ("global-not-buffer", ["cpu_tensors.py:12"])
    assert "`table_ptr` is not known to be under 2 GiB" in finding["message"]
    assert kernels["add"]["findings"] == kernels["gather_rows"]["findings"] == []


def test_corpus_findings(corpus, site_of):
    text = Page(page_of(site_of(corpus / "fail-shared-memory"), "oversized_tiles")).text
    assert "Needs 393,216 bytes of shared memory; sm_90 allows 232,448" in text[: text.index("Reproduce ")]
    assert "num_stages = 6 or TILE = 128" in text
    [add] = report(corpus / "ranks")["kernels"]
    assert [(f["rule"], "BLOCK 256 or 512" in f["message"]) for f in add["findings"]] == [("rank-divergence", True)]
    assert by_name(report(corpus / "zoo")["kernels"])["add"]["variants"][4]["reasons"] == ["BLOCK 256 → 512"]


@pytest.mark.parametrize("launches", [True, False])
def test_rank_divergence(launches, peer_logs, tmp_path):
    items = [item for item in records(peer_logs) if launches or item["event_type"] == "compilation"]
    odd = by_name(report(peer_logs)["kernels"])["add"]["variants"][1]["hash"]
    for rank in range(3):
        own = [item | {"pid": rank} for item in items if rank == 2 or odd not in str(item)]
        write_records(tmp_path / f"trace_rank_{rank}_.ndjson", own)
    kernels = by_name(report(tmp_path)["kernels"])
    [finding] = kernels["add"]["findings"]
    assert "(groups: 0, 1 | 2): n i32, ×16 or i32" in finding["message"] and finding["variant"] == odd
    assert kernels["activate"]["findings"] == []
