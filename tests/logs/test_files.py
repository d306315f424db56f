"""Finding logs in folders and archives."""

import shutil
import tarfile
import zipfile

import pytest
from helpers import cli, counts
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
        (b'{"tpreport":2,"id":"a"}\n', "upgrade tpreport"),
    ],
)
def test_unusable_input_gets_one_sentence(content, words, tmp_path):
    if content is not None:
        (tmp_path / "log").write_bytes(content)
    result = cli("build", tmp_path / "log", "-o", tmp_path / "site", status=2)
    assert words in result.stderr and result.stderr.count("\n") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["log"] * (content is not None)
