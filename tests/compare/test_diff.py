import json
import re

import pytest
from helpers import EXAMPLE_LOGS, ROOT, Page, cli, need, page_of, program, record, records, write_records

KERNELS = """
@triton.jit
def centre(x_ptr, WIDTH: tl.constexpr):
    x = tl.load(x_ptr + tl.arange(0, WIDTH))
    tl.store(x_ptr + tl.arange(0, WIDTH), x - tl.sum(x))
@triton.jit
def old_only(x_ptr): tl.store(x_ptr, 1.0)
x = torch.linspace(0, 1, 16384)
centre[(1,)](x, WIDTH=1024, num_warps=1)
old_only[(1,)](x)
"""


@pytest.fixture(scope="module")
def run_of(once):
    def get(name, text, **options):
        return (
            once(
                f"diff-{name}",
                lambda folder: record(
                    folder / "logs", program(folder, text), options=["--target", "sm_90", "--blobs"], **options
                ),
            )
            / "logs"
        )

    return get


def test_no_change_from_itself_or_a_moved_copy(run_of):
    old, moved = run_of("old", KERNELS), run_of("moved", "\n" + KERNELS)
    assert cli("diff", old, moved, "--tensors", "--fail-on", "regression").stdout == "No change.\n"
    assert cli("diff", EXAMPLE_LOGS, EXAMPLE_LOGS).stdout == "No change.\n"


def test_a_regression_is_shown_and_fails_after_the_report(run_of, tmp_path):
    old = run_of("old", KERNELS)
    new = run_of(
        "new", KERNELS.replace("WIDTH=1024", "WIDTH=16384").replace("(x))", "(x) * 2)").replace("old_only", "new_only")
    )
    text = cli("diff", old, new, "--ir", "--fail-on", "regression", status=1).stdout
    for words in (
        "added: new_only",
        "removed: old_only",
        "WIDTH: 1024 → 16384",
        "instructions at `x = tl.load",
        "arith.mulf",
        "+    tl.store",
    ):
        assert words in text
    assert re.search(r"spill bytes: 0 → [\d,]+  \(regression\)", text)
    assert "0 regressions" in cli("diff", new, old, "--fail-on", "regression").stdout
    cli(
        "build",
        new,
        "--baseline",
        old,
        "-o",
        tmp_path / "site",
        "--fail-on",
        "regression",
        "--summary",
        tmp_path / "summary",
        status=1,
    )
    assert "spill bytes (regression)" in Page(page_of(tmp_path / "site", "centre")).text
    assert "**spill bytes 0 →" in (tmp_path / "summary").read_text()


def test_tensors_within_a_tolerance(run_of):
    old, new = run_of("old", KERNELS), run_of("shifted", KERNELS.replace("16384)", "16384) + 0.01"))
    text = cli("diff", old, new, "--tensors", "--fail-on", "regression", status=1).stdout
    assert "16,384 of 16,384 values differ, by up to 0.01" in text and "old_only" not in text
    assert cli("diff", old, new, "--tensors", "--atol", "0.1").stdout == "No change.\n"


def test_kernels_match_across_triton_versions(run_of):
    need((ROOT / ".tritons/3.6.0").exists(), "Triton 3.6 (make .tritons/3.6.0)")
    older = run_of("3.6", KERNELS, env={"PYTHONPATH": ROOT / ".tritons/3.6.0"})
    changes = json.loads(cli("diff", older, run_of("old", KERNELS), "--json").stdout)
    assert {one["status"] for kernel in changes for one in (kernel, *kernel["variants"])} == {"changed"}
    assert "3.6.0" in [change["old"] for change in changes[0]["variants"][0]["changes"]]


def test_inductor_renumbering_is_no_change(recorded, tmp_path):
    cli("export", recorded("compiled_model.py", "sm_90"), "-o", tmp_path / "old")
    text = json.dumps(records(tmp_path / "old"))
    text = re.sub(r"(triton_\w+?_)(\d+)\b", lambda match: f"{match[1]}{int(match[2]) + 7}", text)
    write_records(tmp_path / "new", json.loads(text.replace('"hash": "', '"hash": "ff')))
    assert cli("diff", tmp_path / "old", tmp_path / "new").stdout == "No change.\n"
