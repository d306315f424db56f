"""Loads and stores that were not vectorised."""

import pytest
from helpers import report, rules


@pytest.fixture(scope="module", params=["sm_90", "gfx942"])
def kernels(request, kernels_without_data):
    return kernels_without_data("alignments.py", request.param)


@pytest.mark.parametrize(
    ("name", "severity", "cause", "advice"),
    [
        ("from_table", "warning", "made from an integer", "tl.multiple_of(pointer, 16)"),
        ("from_offset", "info", "loaded from memory", "tl.multiple_of(value, 16)"),
        ("round_stride", "warning", "the rows are aligned, with `stride` = 2056,", "tl.constexpr"),
        ("odd_stride", "info", "not aligned, with `stride` = 2049.", "pad"),
        ("odd_step", "info", "not aligned, with `stride` = 2049.", "pad"),
        ("odd_vocabulary", "info", "not aligned, with `size` = 2049.", "pad"),
        ("odd_start", "warning", "not 16-byte aligned in `x`", ".clone()"),
        ("strided", "warning", "a stride apart", ".contiguous()"),
    ],
)
def test_the_cause_is_named_and_the_advice_cures(name, severity, cause, advice, kernels):
    slow, _cured = kernels[name]["variants"]
    [finding] = [finding for finding in kernels[name]["findings"] if finding["rule"] == "narrow-access"]
    assert slow["hash"].startswith(finding["variant"])
    assert finding["severity"] == severity
    assert cause in finding["message"]
    assert advice in finding["advice"]


def test_inductors_kernels_are_left_alone(corpus):
    assert not any("narrow-access" in rules(kernel) for kernel in report(corpus / "llama")["kernels"])
