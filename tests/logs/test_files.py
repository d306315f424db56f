"""Finding logs in folders and archives."""

import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest
from helpers import EXAMPLE_LOGS, cli, contents, counts
from log_samples import SMALL

import tpreport


def test_archives_copies_and_unrelated_files(peer_logs, tmp_path):
    folder = shutil.copytree(peer_logs, tmp_path / "download")
    shutil.make_archive(tmp_path / "artifact", "zip", peer_logs)
    with tarfile.open(tmp_path / "logs.tar.gz", "w:gz") as tar:
        tar.add(peer_logs, "logs")
    shutil.copy(tmp_path / "artifact.zip", folder)
    (folder / "metrics.jsonl").write_text('{"event_type": "step", "loss": 1}\n')
    (folder / "notes.md").write_text('The log has "event_type": "launch" records.')
    (folder / "picture.png").write_bytes(bytes(range(256)))
    for source in (
        folder,
        tmp_path / "artifact.zip",
        tmp_path / "logs.tar.gz",
        [folder, folder],
        next(folder.glob("*.ndjson")),
    ):
        assert counts(run := tpreport.read(source)) == SMALL and run.skipped_records == 0
        assert tpreport.build(source, tmp_path / "site").tensor_bytes > 0


def test_a_corrupt_zip_is_reported(peer_logs, tmp_path):
    shutil.copytree(peer_logs, tmp_path / "logs")
    with zipfile.ZipFile(tmp_path / "logs/more.zip", "w") as archive:
        archive.writestr("a.ndjson", "x" * 1000)
    (tmp_path / "logs/more.zip").write_bytes((tmp_path / "logs/more.zip").read_bytes()[:500])
    assert [problem.file for problem in tpreport.read(tmp_path / "logs").problems] == ["more.zip"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "does not exist"),
        (b"", "No tpreport or tritonparse log"),
        (b"hello", "not a tpreport or tritonparse log"),
        (b"\x1f\x8bnot gzip", "No usable record"),
        (b'{"tpreport":3,"id":"a"}\n', "upgrade tpreport"),
    ],
)
def test_unusable_input_gets_one_sentence(content, words, tmp_path):
    if content is not None:
        (tmp_path / "log").write_bytes(content)
    result = cli("build", tmp_path / "log", "-o", tmp_path / "site", status=2)
    assert words in result.stderr and result.stderr.count("\n") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["log"] * (content is not None)


def test_linked_folders_are_followed_but_not_in_circles(peer_logs, tmp_path):
    folder = tmp_path / "top"
    folder.mkdir()
    shutil.copytree(EXAMPLE_LOGS, tmp_path / "unrelated")
    (folder / "node0").symlink_to(peer_logs)
    (folder / "latest").symlink_to("node0")
    (folder / "itself").symlink_to(".")
    (folder / "above").symlink_to("..")
    (folder / "loop").symlink_to("loop")
    assert counts(tpreport.read(folder)) == SMALL


@pytest.mark.parametrize("outer", ["", "zip"])
def test_blobs_in_a_tar_are_read_in_one_pass(outer, monkeypatch, tmp_path):
    (tmp_path / "artifact").mkdir()
    source = shutil.make_archive(tmp_path / "artifact/logs", "gztar", EXAMPLE_LOGS)
    if outer:
        source = shutil.make_archive(tmp_path / "artifact", outer, tmp_path / "artifact")
    opened = []
    real_open = tarfile.open
    monkeypatch.setattr(tarfile, "open", lambda *args, **kwargs: opened.append(1) or real_open(*args, **kwargs))
    tpreport.build(source, tmp_path / "packed")
    tpreport.build(EXAMPLE_LOGS, tmp_path / "plain")
    assert len(contents(tmp_path / "plain/blobs")) > 2
    assert contents(tmp_path / "packed") == contents(tmp_path / "plain")
    assert len(opened) == 2  # once for the logs, and once for the blobs


def test_a_cut_tar_keeps_what_came_before_and_says_so(tmp_path):
    whole = Path(shutil.make_archive(tmp_path / "whole", "tar", EXAMPLE_LOGS)).read_bytes()
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/download").write_bytes(whole[: len(whole) // 2])
    run = tpreport.read(tmp_path / "logs")
    assert run.kernels
    assert "download" in [problem.file for problem in run.problems]


def test_archives_nested_without_end_are_refused(peer_logs, tmp_path):
    source = next(peer_logs.glob("*.ndjson"))
    for depth in range(7):
        with tarfile.open(tmp_path / str(depth), "w") as tar:
            tar.add(source, "inner")
        source = tmp_path / str(depth)
    assert counts(tpreport.read(tmp_path / "5")) == SMALL
    with pytest.raises(tpreport.TpreportError, match="nested over 6 deep"):
        tpreport.read(source)


def test_a_clp_archive_is_named_with_the_way_to_convert_it(peer_logs, tmp_path):
    logs = shutil.copytree(peer_logs, tmp_path / "logs")
    (logs / "rank_1.clp").write_bytes(b"\xfd/\xc50\0\0\5\0")
    printed = cli("info", logs).stderr
    assert "rank_1.clp: CLP archives are not read" in printed
    assert "LOG.clp > LOG.ndjson" in printed
