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
