"""Layout conversions that a kernel's author can remove, and those that they cannot."""

import pytest
from helpers import by_name, report, rules

RULE = "convert-in-loop"


@pytest.fixture(scope="module", params=["sm_90", "gfx942"])
def kernels(request, recorded):
    return by_name(report(recorded("transposes.py", request.param))["kernels"])


@pytest.mark.parametrize(
    ("name", "advice", "cured"),
    [("mixed_orders", "contiguous along the same dimension", "same_order"), ("one_sum", "one sum per", "two_sums")],
)
def test_the_advice_cures(name, advice, cured, kernels):
    [finding] = [finding for finding in kernels[name]["findings"] if finding["rule"] == RULE]
    assert finding["severity"] == "warning"
    assert advice in finding["advice"]
    assert RULE not in rules(kernels[cured])


@pytest.mark.parametrize("name", ["stored_product", "mixed_widths", "rarely"])
def test_a_forced_or_rare_conversion_is_no_finding(name, kernels, recorded, facts_of):
    [variant] = facts_of(recorded("transposes.py", "sm_90"), name).variants
    assert any(conversion.in_loop for conversion in variant.code.conversions)
    assert RULE not in rules(kernels[name])


@pytest.mark.parametrize("name", ["liger", "llama"])
def test_healthy_programs_have_none(name, corpus):
    assert not any(RULE in rules(kernel) for kernel in report(corpus / name)["kernels"])
