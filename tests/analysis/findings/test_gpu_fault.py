"""A GPU fault belongs to the run, unless there is proof against one kernel."""

import json

import pytest
from helpers import PROGRAMS, Page, by_name, check_links, cli, page_of, record, records, report, rules, write_records

import tpreport

SECRET = "hunter2"
FAULT = "CUDA error: an illegal memory access was encountered"


@pytest.fixture
def logs_of(once):
    def get(way, blocking=0):
        def make(folder):
            env = {"SECRET": SECRET, "CUDA_LAUNCH_BLOCKING": blocking}
            record(folder / "logs", PROGRAMS / "pretend_faults.py", way, env=env, status=1)

        return once(f"fault-{way}-{blocking}", make) / "logs"

    return get


def suspects(finding):
    return [(one["name"], one["launches"], one["first"], one["last"]) for one in finding["suspects"]]


def replacing_the_fault(logs, path, replacement):
    """As early versions wrote it: with no records of the types `fault` and `end`."""
    kept = [item for item in records(logs) if isinstance(item, list) or item.get("type") not in ("fault", "end")]
    return write_records(path, [replacement if item == {"type": "exit"} else item for item in kept])


def test_a_late_fault_blames_no_kernel_and_lists_every_suspect(logs_of):
    found = report(logs_of("late"))
    [finding] = found["findings"]
    assert (finding["rule"], finding["severity"]) == ("gpu-fault", "error")
    assert suspects(finding) == [("ones", 20, 0, 19), ("zeros", 2, 0, 1)]
    assert "torch's own" in finding["message"] and "CUDA_LAUNCH_BLOCKING=1" in finding["advice"]
    assert [rules(kernel, "error", "warning") for kernel in found["kernels"]] == [set(), set()]


def test_it_is_shown_everywhere(logs_of, tmp_path):
    site, summary = tmp_path / "site", tmp_path / "summary.md"
    cli("build", logs_of("late"), "-o", site, "--summary", summary, "--fail-on", "error", status=1)
    index, kernel_page = Page(site / "index.html"), Page(page_of(site, "zeros"))
    for text in (index.text, kernel_page.text, summary.read_text(), cli("info", logs_of("late")).stdout):
        assert "zeros" in text and "2 launches, numbers 0 to 1" in text
    assert "in fault" in index.text and str(PROGRAMS) not in index.text
    assert "Launch 1" in kernel_page.text
    assert index.links.count(f"kernels/{page_of(site, 'zeros').name}") == 2
    assert check_links(site)


def test_suspects_that_a_filter_hides_are_counted(logs_of):
    [finding] = report(logs_of("late"), "--kernel", "ones")["findings"]
    assert "2 launches of kernels that this report leaves out" in finding["message"]


def test_the_advice_gives_proof(logs_of):
    assert rules(report(logs_of("in_launch")), "error") == {"gpu-fault"}
    found = report(logs_of("in_launch", blocking=1))
    kernels = by_name(found["kernels"])
    assert found["findings"] == kernels["ones"]["findings"] == []
    [finding] = kernels["zeros"]["findings"]
    assert finding["severity"] == "error" and "Launch 1 of this kernel raised it" in finding["message"]


def test_blocking_launches_that_raised_nothing_are_no_suspects(logs_of):
    [finding] = report(logs_of("late", blocking=1))["findings"]
    assert "not a Triton launch" in finding["message"] and finding["suspects"] == []


@pytest.mark.parametrize("way", ["late", "unrelated"])
def test_no_other_exception_is_recorded(way, logs_of):
    assert SECRET not in json.dumps(records(logs_of(way)))


@pytest.mark.parametrize(
    ("error", "variable"),
    [
        (f"AcceleratorError: {FAULT}\nFor debugging consider this.", "CUDA_LAUNCH_BLOCKING=1"),
        ("AcceleratorError: CUDA error: device-side assert triggered", "CUDA_LAUNCH_BLOCKING=1"),
        ("RuntimeError: Triton Error [CUDA]: misaligned address", "CUDA_LAUNCH_BLOCKING=1"),
        ("RuntimeError: HIP error: an illegal memory access was encountered", "AMD_SERIALIZE_KERNEL=3"),
        ("AcceleratorError: CUDA error: out of memory", None),
        ("RuntimeError: CUDA error: invalid device ordinal", None),
        (f"ConnectionError: {SECRET}", None),
    ],
)
def test_an_early_versions_exit_record(error, variable, logs_of, tmp_path):
    chained = f"KeyError: {SECRET}\n\nDuring handling of the above exception, another exception occurred:\n\n{error}"
    closing = {"type": "exit", "error": error, "traceback": chained}
    found = report(replacing_the_fault(logs_of("late"), tmp_path / "old.ndjson", closing))
    assert SECRET not in json.dumps(found)
    if variable:
        [finding] = found["findings"]
        assert variable in finding["advice"] and finding["detail"] == error
        assert suspects(finding) == [("ones", 20, 0, 19), ("zeros", 2, 0, 1)]
    else:
        assert found["findings"] == []


def test_a_kernel_that_could_not_load_after_a_fault_is_innocent(logs_of, tmp_path):
    variant = tpreport.read(logs_of("late")).kernels[0].variants[0]
    error = {"stage": "load", "type": "RuntimeError", "message": "Triton Error [CUDA]: misaligned address"}
    failed = {"type": "variant", "hash": variant.hash, "name": variant.name, "error": error}
    found = report(replacing_the_fault(logs_of("late"), tmp_path / "old.ndjson", failed))
    assert [finding["rule"] for finding in found["findings"]] == ["gpu-fault"]
    assert [kernel["findings"] for kernel in found["kernels"]] == [[], []]
