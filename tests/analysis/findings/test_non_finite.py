"""NaN in tensors that lie inside other arguments."""

import pytest
from helpers import by_name, records, report, write_records


@pytest.mark.parametrize("target", ["sm_90", "gfx942"])
def test_only_the_tensors_that_are_read_are_named(target, recorded, tmp_path):
    items = records(recorded("nested_tensors.py", target))
    as_if_run = [item | {"dry": False} if "tpreport" in item else item for item in items]
    kernels = by_name(report(write_records(tmp_path / "log", as_if_run))["kernels"])

    def named(kernel):
        findings = [finding for finding in kernels[kernel]["findings"] if finding["rule"] == "non-finite"]
        assert all(finding["lines"] for finding in findings)
        return {finding["message"].split("`")[1] for finding in findings}

    assert named("copy_nested") == {"view.base", "pairs[0][1]", "wrapped.base"}
    assert named("copy_described") == {"descriptors[0].base"}


def test_outputs_inside_tuples_are_known_as_such(recorded, facts_of):
    [facts] = facts_of(recorded("nested_tensors.py", "sm_90"), "copy_nested").variants
    call = facts.use.example.call
    assert [path for path in call.tensors() if facts.code.only_writes(path, call)] == ["pairs[1].base"]
