"""AMD accesses that did not become buffer operations."""

from helpers import by_name, report


def check_that_only_the_large_table_is_named(logs):
    kernels = by_name(report(logs)["kernels"])
    [finding] = kernels["pick"]["findings"]
    assert (finding["rule"], finding["lines"]) == ("global-not-buffer", ["cpu_tensors.py:12"])
    assert "`table_ptr` is not known to be under 2 GiB" in finding["message"]
    assert kernels["add"]["findings"] == kernels["gather_rows"]["findings"] == []


def test_in_the_corpus(corpus):
    check_that_only_the_large_table_is_named(corpus / "amd-gfx942")


def test_in_a_fresh_compilation(recorded):
    check_that_only_the_large_table_is_named(recorded("cpu_tensors.py", "gfx90a"))
