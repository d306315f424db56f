"""The views of page sections, as data. They are built from the example logs, which each test may alter."""

import pytest
from helpers import EXAMPLE_LOGS
from msgspec import structs

from tpreport.analysis.changes import Change, KernelChange, VariantChange
from tpreport.analysis.occupancy import occupancy
from tpreport.analysis.resources import Resources
from tpreport.analysis.summary import environment_of, report_of
from tpreport.load.loader import load
from tpreport.model import Problem, Trial, Tuning
from tpreport.progress import silent
from tpreport.site import job_summary
from tpreport.site.blobs import copy_blobs
from tpreport.site.context import IndexPage, Site
from tpreport.site.sections.cells import Cell, Meter, spill_cell
from tpreport.site.sections.index import skipped
from tpreport.site.sections.kernel import autotuning, changes, findings, issue, tensors, uncompiled, variants
from tpreport.site.sections.kernel.hardware.resources import occupancy_text
from tpreport.site.sections.text import with_prefix
from tpreport.site.study import study_run
from tpreport.site.writer import prepare_kernel


@pytest.fixture
def pages(in_this_process, tmp_path):
    """By kernel name, of a site without blobs."""
    run = load([EXAMPLE_LOGS]).run
    survey = study_run(run, tmp_path, silent)
    site = Site(tmp_path, "Title", run, environment_of(run), copy_blobs(survey, tmp_path, budget=None))
    return {kernel.name: prepare_kernel(site, survey.facts(kernel), change=None) for kernel in run.kernels}


@pytest.fixture
def index(pages):
    site = pages["scale"].site
    return IndexPage(site, report_of(site.run, site.environment, [page.summary for page in pages.values()]), None)


def test_tensors_and_changes_call_a_variant_by_its_id(pages):
    page = next(page for page in pages.values() if page.kernel.usage.samples)
    variant = page.kernel.by_hash[page.kernel.usage.samples[0].call.variant].variant
    variant.id = "its-own-id"  # as when another hash starts alike
    variant_changes = [
        VariantChange("changed", "a" * 64, variant.hash, ir_diff="@@\n-old\n+new"),
        VariantChange("removed", "b" * 64, None),
    ]
    page.change = KernelChange("changed", "name", "slug", variants=variant_changes)

    assert tensors.build(page).samples[0].variant == "its-own-id"
    view = changes.build(page)
    assert [group.title for group in view.groups] == ["Variant its-own-id changed", "Variant bbbbbbbb removed"]
    [diff] = view.diffs
    assert diff.title == "TTGIR of its-own-id"
    assert [line.css for line in diff.lines] == ["", "removed", "added"]


def test_a_blob_that_was_left_out_has_no_link(pages):
    views = filter(None, map(tensors.build, pages.values()))
    rows = [row for view in views for sample in view.samples for row in sample.rows]
    assert "left out" in {row.blob_problem for row in rows}
    assert {row.download for row in rows} == {None}


def test_every_variant_has_a_row_as_wide_as_the_headings(pages):
    page = pages["matmul"]
    view = variants.build(page)
    assert [row.link.href for row in view.rows] == [f"#v={variant.id}" for variant in page.kernel.kernel.variants]
    assert {len([row.link, row.why, *row.cells]) for row in view.rows} == {len(view.headings)}


def test_a_kernel_without_variants_says_so_in_place_of_the_table(pages):
    page = pages["scale"]
    assert uncompiled.build(page) is None
    page.kernel.variants = []
    assert uncompiled.build(page) is not None
    assert variants.build(page) is None


def test_trials_are_measured_against_the_slowest(pages):
    page = pages["matmul"]
    variant = page.kernel.variants[0].variant
    trials = (Trial({"B": "16"}, variant.hash, ms=0.5), Trial({"B": "32"}, ms=2.0), Trial({"B": "64"}, failed=True))
    page.kernel.tunings = [Tuning("matmul", "n=1", trials, winner=0, rank=0)] * 52
    view = autotuning.build(page)
    key = view.keys[0]
    assert (key.title, key.hint, view.more) == ("n=1, rank 0", "", "2 more keys")
    assert [row.cells[-1].text for row in key.rows] == ["500 µs", "2 ms", "did not run"]
    assert [row.meter for row in key.rows] == [Meter(25, "fill"), Meter(100, "faint"), None]
    assert [row.variant and row.variant.text for row in key.rows] == [variant.id, None, None]


def test_findings_that_differ_only_in_their_variant_are_one(pages):
    page, finding = pages["matmul"], pages["add_bias"].findings[0]
    six = page.kernel.kernel.variants[:6]
    page.findings = [structs.replace(finding, variant=variant.hash) for variant in six]
    [entry] = findings.build(page).entries
    assert entry.variants == " ".join(variant.id for variant in six[:4]) + " and 2 more"
    assert (entry.css, entry.open) == ("failure", True)


def test_an_issue_asks_for_a_long_script_to_be_attached(pages):
    page = pages["scale"]
    assert page.reproducers[0].text in issue.issue_text(page)
    page.reproducers[0].text = "#" * issue.LONGEST_SCRIPT
    text = issue.issue_text(page)
    assert f"attach scale-{page.lead.variant.id}\\.py from the report" in text
    assert len(text) < 1000


def test_skipped_records_beyond_those_listed_are_counted(index):
    assert skipped.build(index) is None
    index.report.skipped = [Problem("a.ndjson", 7, "not JSON"), Problem("b.gz", None, "cut off")]
    index.report.skipped_records = 1002
    view = skipped.build(index)
    assert [record.where for record in view.records] == ["a.ndjson:7", "b.gz"]
    assert (view.count, view.more, view.open) == ("1,002 records", "1,000", False)


def test_the_job_summary_names_tensor_data_and_regressions(index):
    plain = job_summary.build(index.report, tensor_bytes=0)
    assert (plain.tensor_size, plain.changes) == ("", None)
    index.report.changes = [KernelChange("changed", "a_b", "slug", [Change("spill bytes", "0", "8", regression=True)])]
    text = job_summary.job_summary(index.report, tensor_bytes=2048)
    assert "The report holds 2 KiB of real tensor data.\n" in text
    assert "\n- a\\_b: changed; **spill bytes 0 → 8**\n" in text


def test_occupancy_says_what_would_let_one_more_block_in():
    used = Resources(registers=140, shared_bytes=0, occupancy=occupancy("sm_90", 140, 0, 4))
    assert occupancy_text(used, amd=False) == (
        "3 blocks per SM, 12 of 64 warps, limited by registers. One more fits with 12 fewer registers (128)."
    )
    assert occupancy_text(Resources(), amd=False) == "unknown, because registers were not recorded."


@pytest.mark.parametrize(
    ("spills", "spill_bytes", "cell"),
    [
        (None, None, Cell("not recorded", "n unknown", -1)),
        (False, 0, Cell("none", "n", 0)),
        (True, None, Cell("yes", "n bad", 1)),
        (True, 2048, Cell("2 KiB", "n bad", 2048)),
    ],
)
def test_unknown_spills_are_not_shown_as_none(spills, spill_bytes, cell):
    assert spill_cell(spills, spill_bytes) == cell


@pytest.mark.parametrize(
    ("number", "text"), [(0, "0 FLOP"), (999, "999 FLOP"), (999.9, "1 kFLOP"), (1.234e12, "1.23 TFLOP")]
)
def test_si_prefixes(number, text):
    assert with_prefix(number, "FLOP") == text
