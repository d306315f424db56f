"""Putting a report in place harms nothing, even when the build fails."""

import shutil
import signal
import sys
import zipfile

import pytest
from helpers import EXAMPLE_LOGS, NO_COVERAGE, cli, contents, execute, page_of

import tpreport
from tpreport.site import publishing

BUILD_WITH_FAULT = """
import os, resource, signal
from tpreport import cli
from tpreport.site import writer

parent, write_kernel = os.getpid(), writer.write_kernel

def write_with_fault(site, facts, change):
    if facts.kernel.name == "centre":
        {fault}
    return write_kernel(site, facts, change)

writer.write_kernel = write_with_fault
cli.main()
"""


def test_a_rebuild_replaces_only_its_own_files(tmp_path):
    site = tmp_path / "site"
    tpreport.build(EXAMPLE_LOGS, site)
    stale, kept = page_of(site, "matmul"), page_of(site, "scale")
    shutil.copytree(EXAMPLE_LOGS, site / "logs")
    (site / "kernels/mine.txt").write_text("mine")
    tpreport.build(site / "logs", site, kernels="scale")
    assert not stale.exists()
    assert page_of(site, "scale") == kept
    assert contents(site / "logs") == contents(EXAMPLE_LOGS)
    assert (site / "kernels/mine.txt").exists()


def test_a_stale_file_that_became_a_link_does_not_take_its_target_along(tmp_path):
    tpreport.build(EXAMPLE_LOGS, tmp_path)
    stale, mine = page_of(tmp_path, "matmul"), tmp_path / "mine.html"
    stale.rename(mine)
    stale.symlink_to(mine)
    tpreport.build(EXAMPLE_LOGS, tmp_path, kernels="scale")
    assert mine.exists()
    assert not stale.is_symlink()


@pytest.mark.parametrize("name", ["logs", "logs/amd.ndjson", "logs.zip", "page.html"])
def test_other_peoples_output_is_refused(name, tmp_path):
    shutil.make_archive(tmp_path / "logs", "zip", shutil.copytree(EXAMPLE_LOGS, tmp_path / "logs"))
    (tmp_path / "page.html").write_text("<p>mine")
    before = contents(tmp_path)
    assert "left alone" in cli("build", tmp_path / "logs", "-o", tmp_path / name, status=2).stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize("manifest", [b"[]", b'{"name": "an app"}', b'{"tpreport": 1}', b'{"tpreport": ["\xff"]}'])
def test_another_kind_of_manifest_does_not_make_a_folder_a_report(manifest, tmp_path):
    (tmp_path / "assets").mkdir()
    (tmp_path / "assets/manifest.json").write_bytes(manifest)
    with pytest.raises(tpreport.TpreportError, match="left alone"):
        tpreport.build(EXAMPLE_LOGS, tmp_path)


def heed_ctrl_c():
    """A background job inherits "ignore"."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [
        ("os.killpg(0, signal.SIGINT)", 130, ""),
        ("os.kill(parent, signal.SIGTERM)", 143, ""),
        ("os.kill(os.getpid(), signal.SIGKILL)", 2, "worker process was killed"),
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))", 2, "File too large"),
    ],
)
def test_a_fault_leaves_the_earlier_site_and_no_litter(fault, status, words, tmp_path):
    tpreport.build(EXAMPLE_LOGS, tmp_path / "site", kernels="scale")
    before = sorted(tmp_path.rglob("*")), contents(tmp_path)
    command = [sys.executable, "-c", BUILD_WITH_FAULT.format(fault=fault), "build", EXAMPLE_LOGS, "-o", "site"]
    result = execute(
        *command,
        cwd=tmp_path,
        env={"TPREPORT_JOBS": 2} | NO_COVERAGE,
        status=status,
        start_new_session=True,
        preexec_fn=heed_ctrl_c,
    )
    assert words in result.stderr
    assert "Traceback" not in result.stderr
    assert (sorted(tmp_path.rglob("*")), contents(tmp_path)) == before


def test_size_warnings_name_the_remedy(in_this_process, monkeypatch, tmp_path):
    assert tpreport.build(EXAMPLE_LOGS, tmp_path / "report.zip").warnings == []
    with zipfile.ZipFile(tmp_path / "report.zip") as archive:
        assert "index.html" in archive.namelist()
    monkeypatch.setattr(publishing, "ATTACHMENT_LIMIT", 1000)
    monkeypatch.setattr(publishing, "PAGES_LIMIT", 1000)
    for name, limit in (("report.zip", "attachment limit"), ("site", "Pages' limits")):
        [warning] = tpreport.build(EXAMPLE_LOGS, tmp_path / name).warnings
        assert limit in warning
        assert "--no-blobs or --kernel" in warning


def test_the_zip_of_a_whole_model_can_be_attached_to_an_issue(corpus, tmp_path):
    assert tpreport.build(corpus / "llama", tmp_path / "llama.zip").bytes < 17_000_000


KILLED_WHILE_PUBLISHING = """
import itertools, os, pathlib, signal, sys, tpreport
moves, replace = itertools.count(), pathlib.Path.replace

def replace_or_die(source, target):
    if next(moves) == int(sys.argv[3]):
        os.kill(os.getpid(), signal.SIGKILL)
    return replace(source, target)

pathlib.Path.replace = replace_or_die
tpreport.build(sys.argv[1], sys.argv[2])
"""


@pytest.mark.parametrize("earlier", ["report", "empty folder"])
@pytest.mark.parametrize("moves", [0, 1, 20])
def test_a_killed_build_leaves_nothing_to_publish_and_blocks_no_other(earlier, moves, tmp_path):
    site = tmp_path / "site"
    site.mkdir()
    if earlier == "report":
        tpreport.build(EXAMPLE_LOGS, site, kernels="scale")
    execute(sys.executable, "-c", KILLED_WHILE_PUBLISHING, EXAMPLE_LOGS, site, moves, status=-signal.SIGKILL)
    assert not list(site.rglob(".*"))

    tpreport.build(EXAMPLE_LOGS, site, kernels="centre")
    tpreport.build(EXAMPLE_LOGS, tmp_path / "fresh", kernels="centre")
    assert contents(site) == contents(tmp_path / "fresh")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["fresh", "site"]
