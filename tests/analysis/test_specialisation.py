"""Why each variant exists."""

from helpers import by_name, report


def test_why_each_variant_exists(recorded):
    kernels = by_name(report(recorded("zoo.py", "sm_90"))["kernels"])
    assert [variant["reasons"] for variant in kernels["add"]["variants"]] == [
        ["first compilation"],
        ["`n` is not a multiple of 16"],
        ["`n` = 1 became a constant"],
        ["`x_ptr` is not 16-byte aligned"],
    ]
    assert all(variant["reasons"][0] == "autotune config" for variant in kernels["matmul"]["variants"])


def test_a_changed_constant_is_named(corpus):
    assert by_name(report(corpus / "zoo")["kernels"])["add"]["variants"][4]["reasons"] == ["BLOCK 256 → 512"]
