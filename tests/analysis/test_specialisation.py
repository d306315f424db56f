"""Why each variant exists."""

import pytest
from helpers import by_name, report

from tpreport.analysis.specialisation import reasons, traits
from tpreport.model import Parameter, Scalar, Variant
from tpreport.model.values import Group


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


@pytest.fixture(scope="module")
def later_reasons(recorded):
    kernels = by_name(report(recorded("hidden_causes.py", "gfx942"))["kernels"])
    return {name: [variant["reasons"] for variant in kernel["variants"][1:]] for name, kernel in kernels.items()}


def test_a_knob_is_blamed_and_not_the_attribute_that_it_removes(later_reasons):
    assert later_reasons["by_knob"] == [["AMDGCN_USE_BUFFER_OPS unset → false"]]
    assert later_reasons["by_storage"] == [["`x_ptr` is not known to be in a storage under 2 GiB"]]


def test_an_object_is_named_even_if_the_log_lacks_the_field_that_changed(later_reasons):
    [of_read_field], [of_unread_field] = later_reasons["by_dataclass"]
    assert of_read_field.startswith("`T` changed")
    assert of_unread_field == "`T` changed"


def test_a_closure_s_variables_are_named(later_reasons):
    assert later_reasons["closure"] == [["operation exp → sigmoid"], ["K 1 → 2"]]


def test_an_object_s_recorded_fields_are_compared():
    def with_size(size):
        tile = Group("object.Tile", (Scalar.of(size), Scalar.of(0.5)), ("size", "scale"))
        return traits(Variant(hash=str(size), name="kernel", parameters=(Parameter("T", "constexpr", tile),)))

    assert reasons([with_size(64), with_size(128)], [False, False])[1] == ["`T` changed: size 64 → 128"]
