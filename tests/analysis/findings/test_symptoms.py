"""Kernels written to show one symptom each, and kernels that only look as if they did."""

import pytest
from helpers import PROGRAMS, by_name, records, report, rules, write_records


def source_lines(finding):
    places = (line.rpartition(":") for line in finding["lines"])
    return [(PROGRAMS / file).read_text().split("\n")[int(number) - 1].strip() for file, _, number in places]


@pytest.mark.parametrize("name", ["plain_add", "sine", "gather_sum", "wide_index"])
def test_no_false_alarm(name, symptoms):
    assert symptoms[name]["findings"] == []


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
def test_each_symptom_is_found(name, rule, severity, words, line, symptoms):
    [finding] = [finding for finding in symptoms[name]["findings"] if finding["rule"] == rule]
    assert finding["severity"] == severity and words in finding["message"]
    assert line is None or source_lines(finding)[0].startswith(line)


def test_a_losing_config_raises_no_warning(symptoms):
    kernel = symptoms["loser_spills"]
    assert (rules(kernel), rules(kernel, "warning", "error"), kernel["spills"]) == ({"spills"}, set(), False)


def test_non_finite_inputs_but_not_outputs(recorded, symptoms, tmp_path):
    assert symptoms["copy"]["findings"] == []  # without a GPU, inputs may be outputs that were never computed
    items = [
        item | {"dry": False} if "tpreport" in item else item for item in records(recorded("symptoms.py", "sm_90"))
    ]
    [finding] = by_name(report(write_records(tmp_path / "log", items))["kernels"])["copy"]["findings"]
    assert (finding["rule"], finding["message"]) == ("non-finite", "`x_ptr` held 3 NaN values before launch 0.")
