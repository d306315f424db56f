"""Each launch counts once, however logs were copied, cut, joined, compressed and nested."""

import bz2
import gzip
import io
import lzma
import shutil
import tarfile
import zipfile

import pytest
import zstandard
from helpers import EXAMPLE_LOGS, cli, counts, records, write_records
from hypothesis import given, settings
from hypothesis import strategies as st
from log_samples import SMALL, lines, seeded

import tpreport

COMPRESSIONS = [bytes, gzip.compress, zstandard.compress, lzma.compress, bz2.compress]


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, data in enumerate(files):
            archive.writestr(f"folder/{number}", data)
    return buffer.getvalue()


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for number, data in enumerate(files):
            entry = tarfile.TarInfo(f"folder/{number}")
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def totals(logs):
    return {
        kernel.name: (
            len(kernel.launches),
            len(kernel.tunings),
            sorted((variant.hash, variant.compilations + variant.cache_hits) for variant in kernel.variants),
        )
        for kernel in tpreport.read(logs).kernels
    }


@pytest.fixture(scope="module")
def originals(peer_logs):
    """Logs of both formats and of several processes."""
    ours = [path.read_bytes() for path in sorted(EXAMPLE_LOGS.glob("*.ndjson"))]
    theirs = next(peer_logs.glob("*.ndjson")).read_bytes()
    pid = str(records(peer_logs)[0]["pid"]).encode()
    return [*ours, theirs, theirs.replace(b":" + pid + b",", b":1" + pid + b",")]


@pytest.fixture(scope="module")
def expected(originals, tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    for number, data in enumerate(originals):
        (folder / str(number)).write_bytes(data)
    found = totals(folder)
    assert found["add"][0] == 8
    return found


def copy_of(logs, random):
    log = random.choice(logs)
    kind = random.choice(["whole", "cut", "tail", "crlf", "joined"])
    if kind == "cut":
        return log[: random.randrange(len(log))]
    if kind == "tail":
        return b"".join(lines(log)[random.randrange(len(lines(log))) :])
    if kind == "crlf":
        return log.replace(b"\n", b"\r\n")
    if kind == "joined":
        return b"".join(random.sample(logs, 2))
    return log


@settings(seeded, max_examples=40)
@given(random=st.randoms(use_true_random=True))
def test_the_counts_never_change(random, originals, expected, tmp_path_factory):
    files = [b"".join(originals)] if random.random() < 0.3 else list(originals)
    files += [copy_of(originals, random) for _ in range(random.randint(1, 4))]
    files = [random.choice(COMPRESSIONS[:3])(data) for data in files]
    for _ in range(random.randint(0, 3)):
        random.shuffle(files)
        inside = random.randint(1, len(files))
        archive = random.choice([zipped, tarred])(files[:inside])
        files[:inside] = [random.choice(COMPRESSIONS)(archive)]
    folder = tmp_path_factory.mktemp("copies")
    for number, data in enumerate(files):
        (folder / f"logs.tar ({number}).gz").write_bytes(data)
    assert totals(folder) == expected


def test_the_pieces_of_a_split_log_add_up(peer_logs, tmp_path):
    items = records(peer_logs)
    write_records(tmp_path / "aa", items[:4])
    write_records(tmp_path / "ab", items[4:])
    assert counts(tpreport.read(tmp_path)) == SMALL


def test_ranks_that_wrote_the_same_bytes_add_up_and_a_joined_copy_does_not(peer_logs, tmp_path):
    for rank in (0, 1):
        write_records(tmp_path / f"dedicated_log_triton_trace_me_rank_{rank}_.ndjson", records(peer_logs))
    assert counts(tpreport.read(tmp_path))["add"] == (2, 8)
    write_records(tmp_path / "joined", records(tmp_path))
    assert counts(tpreport.read(tmp_path))["add"] == (2, 8)


@pytest.mark.parametrize("source", ["ours", "theirs"])
@pytest.mark.parametrize("renamed", [False, True])
def test_a_log_beside_its_export(source, renamed, peer_logs, tmp_path):
    logs = shutil.copytree(EXAMPLE_LOGS if source == "ours" else peer_logs, tmp_path / "logs")
    alone = totals(logs)
    cli("export", logs, "-o", logs / "export")
    if renamed:
        for number, path in enumerate(list((logs / "export").glob("*.ndjson"))):
            path.rename(path.with_name(str(number)))
    assert totals(logs) == alone


def test_a_pid_that_another_day_used_again_adds_up(tmp_path):
    logs = shutil.copytree(EXAMPLE_LOGS, tmp_path / "logs")
    cli("export", logs, "-o", tmp_path / "export")
    write_records(
        logs / "other", [item | {"timestamp": "2020-01-01T00:00:00Z"} for item in records(tmp_path / "export")]
    )
    assert counts(tpreport.read(logs))["scale"][1] == 2 * counts(tpreport.read(EXAMPLE_LOGS))["scale"][1]


@pytest.mark.parametrize("only", [[], ["--kernel", "none_of_them"]])
def test_both_recorders_in_one_folder(only, tmp_path, run_light):
    """tritonparse writes local time. If ours was told to leave the kernel out, theirs is the only account."""
    text = """
        from tritonparse import structured_logging
        structured_logging.init(enable_trace_launch=True)
        for _ in range(5):
            launch()
    """
    run_light(text, *only, env={"TRITON_TRACE": tmp_path / "logs", "TZ": "XXX-5:30"})
    [kernel] = tpreport.read(tmp_path / "logs").kernels
    assert len(kernel.launches) == 5
    assert [variant.compilations + variant.cache_hits for variant in kernel.variants] == [1]
