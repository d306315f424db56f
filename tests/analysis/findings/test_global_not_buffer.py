"""AMD accesses that did not become buffer operations."""

import pytest
from helpers import by_name, report


@pytest.fixture(scope="module")
def gfx942(kernels_without_data):
    return kernels_without_data("global_accesses.py", "gfx942")


def refusals(kernel):
    return [finding for finding in kernel["findings"] if finding["rule"] == "global-not-buffer"]


def check_that_only_the_large_table_is_named(logs, words):
    kernels = by_name(report(logs)["kernels"])
    [finding] = kernels["pick"]["findings"]
    assert (finding["rule"], finding["lines"]) == ("global-not-buffer", ["cpu_tensors.py:12"])
    assert words in finding["message"]
    assert kernels["add"]["findings"] == kernels["gather_rows"]["findings"] == []


def test_in_the_corpus(corpus):
    check_that_only_the_large_table_is_named(corpus / "amd-gfx942", "`table_ptr` is not known to be under 2 GiB")


def test_in_a_fresh_compilation(recorded):
    logs = recorded("cpu_tensors.py", "gfx90a")
    check_that_only_the_large_table_is_named(logs, "`table_ptr` is a view of a storage of 2 GiB or more")


@pytest.mark.parametrize(
    ("name", "severity", "reason", "advice"),
    [
        ("in_slice", "warning", "`x` is a view of a storage of 2 GiB or more", ".clone()"),
        ("scoped", "info", "system scope", 'scope="gpu"'),
        ("switched_off", "info", "`AMDGCN_USE_BUFFER_OPS` is off", "use_buffer_ops"),
        ("atomics_off", "info", "`AMDGCN_USE_BUFFER_ATOMICS` is off", "use_buffer_atomics"),
    ],
)
def test_the_advice_cures(name, severity, reason, advice, gfx942):
    refused, _cured = gfx942[name]["variants"]
    [finding] = refusals(gfx942[name])
    assert refused["hash"].startswith(finding["variant"])
    assert finding["severity"] == severity
    assert reason in finding["message"]
    assert advice in finding["advice"]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("in_large", "`x` spans 2 GiB or more"),
        ("scattered", "one base pointer"),
        ("add_bfloat16", "atomic add on bfloat16"),
        ("maximum", "atomic max or min"),
    ],
)
def test_what_has_no_cure_is_a_note_without_advice(name, reason, gfx942):
    [finding] = refusals(gfx942[name])
    assert (finding["severity"], finding["advice"]) == ("info", "")
    assert reason in finding["message"]


@pytest.mark.parametrize("name", ["maybe_negative", "wide_index", "hinted_scalar"])
def test_a_small_storage_needs_no_proof(name, gfx942):
    assert refusals(gfx942[name]) == []


def test_each_reason_has_its_own_finding(gfx942):
    scope, minimum = refusals(gfx942["two_reasons"])
    assert "`x`" in scope["message"] and "system scope" in scope["message"]
    assert "`counts`" in minimum["message"] and "max or min" in minimum["message"]


def test_the_rules_follow_the_target(kernels_without_data):
    kernels = kernels_without_data("global_accesses.py", "gfx1250")
    [copies] = refusals(kernels["pipelined"])
    assert "asynchronous copy" in copies["message"]
    assert refusals(kernels["add_bfloat16"]) == []
