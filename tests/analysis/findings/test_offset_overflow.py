"""32-bit offsets into a tensor of over 2^31 elements."""

import pytest
from helpers import PROGRAMS


@pytest.fixture(scope="module", params=["sm_90", "gfx942"])
def kernels(request, kernels_without_data):
    return kernels_without_data("large_tensors.py", request.param)


def overflows(kernel):
    return [finding for finding in kernel["findings"] if finding["rule"] == "offset-overflow"]


@pytest.mark.parametrize(
    ("name", "words", "code"),
    [
        ("by_row", "reaches 2,457,595,904", "row * stride"),
        ("widened_too_late", "reaches 2,457,595,904", "start = "),
        ("paged", "only a 32-bit product leads to its far end", "page * stride"),
        ("by_counter", "reaches 2,457,595,904", "index(row, WIDE) * stride"),
        ("running_offset", "reaches 2,457,595,904", "offsets += stride"),
        ("in_branch", "reaches 2,457,595,904", "tl.num_programs(0) - 1"),
        ("in_tuple", "`view.base` spans 2,457,600,000 elements", "view.stride"),
    ],
)
def test_a_wrap_is_found_at_its_line_and_widening_cures_it(name, words, code, kernels):
    narrow, _widened = kernels[name]["variants"]
    [finding] = overflows(kernels[name])
    [line] = finding["lines"]
    assert narrow["hash"].startswith(finding["variant"])
    assert words in finding["message"]
    assert code in (PROGRAMS / "large_tensors.py").read_text().split("\n")[int(line.rpartition(":")[2]) - 1]


@pytest.mark.parametrize("name", ["walks", "first_rows", "masked", "returns_early", "hashed", "within_row"])
def test_a_correct_kernel_is_left_alone(name, kernels):
    assert overflows(kernels[name]) == []
