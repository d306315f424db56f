"""A config that a tuner rejected is a note. An error that the program did not recover from is not."""

import pytest
from helpers import by_name, report


@pytest.fixture(scope="module")
def failures(recorded):
    kernels = by_name(report(recorded("tuners.py", "sm_90"))["kernels"])
    return {name: [one for one in kernel["findings"] if one["rule"] == "failed"] for name, kernel in kernels.items()}


def test_only_what_was_replaced_by_another_config_is_a_note(failures):
    assert {name: [finding["severity"] for finding in found] for name, found in failures.items()} == {
        "own_tuner": ["info", "info"],
        "tuned_in_test": ["info"],
        "never_again": ["error"],
        "other_types": ["error"],
        "failed_test": ["error"],
    }


def test_a_failure_names_its_test(failures):
    assert failures["failed_test"][0]["message"].endswith("(in the test `test_first`)")


@pytest.fixture(scope="module")
def max_autotuned(recorded):
    return report(recorded("inductor_tuning.py", "sm_90"))["kernels"]


def test_a_template_is_an_error_only_if_inductor_had_to_use_it(max_autotuned):
    found = [(kernel["name"], one) for kernel in max_autotuned for one in kernel["findings"] if one["rule"] == "failed"]
    assert sorted((name, finding["severity"]) for name, finding in found) == [
        ("triton_mm", "info"),
        ("triton_tem_fused_mm_0", "error"),
    ]


def test_timing_templates_and_fusions_makes_only_trials(max_autotuned):
    real = {kernel["name"] for kernel in max_autotuned if kernel["launches"] > kernel["trial_launches"]}
    timed = {kernel["name"] for kernel in max_autotuned if kernel["trial_launches"]}
    assert real == {"triton_tem_fused_mm_relu_0"}
    assert timed == {"triton_mm", "triton_"}
