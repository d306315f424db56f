"""Damage costs only the records that it touches."""

import gzip
import json
import resource

import pytest
import zstandard
from helpers import Page, cli, counts, write_records
from hypothesis import given, settings
from hypothesis import strategies as st
from log_samples import lines, seeded

import tpreport


def is_launch(line):
    return line.startswith(b"[") or b'"event_type":"launch"' in line.replace(b" ", b"")[:30]


@seeded
@given(fraction=st.floats(0.02, 1), pack=st.sampled_from([bytes, gzip.compress, zstandard.compress]))
def test_a_log_cut_anywhere_keeps_every_whole_record(fraction, pack, log, tmp_path_factory):
    members = [pack(line) for line in lines(log)]
    cut = int(sum(map(len, members)) * fraction)
    ends = [sum(map(len, members[: at + 1])) for at in range(len(members))]
    whole = sum(is_launch(line) for line, end in zip(lines(log), ends) if end <= cut)
    path = tmp_path_factory.mktemp("cut") / "log.ndjson"
    path.write_bytes(b"".join(members)[:cut])
    try:
        run = tpreport.read(path)
    except tpreport.TpreportError:
        assert whole == 0
    else:
        assert whole <= sum(len(kernel.launches) for kernel in run.kernels) <= whole + 1
        assert run.skipped_records == (cut not in ends) or cut + 1 in ends


def test_a_cut_inside_one_gzip_stream_keeps_what_came_before(log, tmp_path):
    (tmp_path / "log.gz").write_bytes(gzip.compress(log)[:-30])
    run = tpreport.read(tmp_path)
    assert counts(run)["add"] == (2, 4)
    assert [problem.reason for problem in run.problems] == ["the compressed data is cut off"]


def paths(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from paths(child, (*path, key))


WRONG_VALUES = [None, True, -1, 0, 2**70, 1e300, "", "x/../<b>", [], [[1]], {}, {"a": 1}]


@settings(seeded, max_examples=200)
@given(random=st.randoms(use_true_random=True))
def test_a_wrong_field_costs_only_its_record(random, log, tmp_path_factory):
    items = [json.loads(line) for line in lines(log)]
    holder = random.choice(items)
    *parents, last = random.choice([path for path in paths(holder) if 0 < len(path) < 6 and path[0] != "tpreport"])
    for key in parents:
        holder = holder[key]
    holder[last] = random.choice(WRONG_VALUES)
    folder = tmp_path_factory.mktemp("wrong")
    report = tpreport.build(write_records(folder / "log", items), folder / "site").report
    assert sum(kernel.launches for kernel in report.kernels) + report.skipped_records >= 4
    assert {"add", "activate"} & {kernel.name for kernel in report.kernels}


@pytest.mark.parametrize("bug", [TypeError, AttributeError, KeyError, ValueError])
@pytest.mark.parametrize("function", ["tpreport.logs.compiled.target_name", "tpreport.reproducer.script.draft"])
def test_a_bug_of_ours_is_not_blamed_on_the_log(function, bug, log, monkeypatch, tmp_path):
    def broken(*arguments):
        raise bug("ours")

    monkeypatch.setattr(function, broken)
    (tmp_path / "log").write_bytes(log)
    with pytest.raises(bug, match="ours"):
        tpreport.build(tmp_path / "log", tmp_path / "site")


def test_skipped_records_are_named_everywhere(peer_logs, tmp_path):
    first, *rest = lines(next(peer_logs.glob("*.ndjson")).read_bytes())
    (tmp_path / "log.ndjson").write_bytes(b"".join([first, b"garbage\n", *rest, b'{"event_type": "lau']))
    result = cli("build", tmp_path / "log.ndjson", "-o", tmp_path / "site", "--strict", status=1)
    for text in (result.stderr, Page(tmp_path / "site/index.html").text):
        assert "log.ndjson:2" in text and f"log.ndjson:{len(rest) + 3}" in text
    assert "2 skipped records" in cli("build", tmp_path / "log.ndjson", "-o", tmp_path / "site").stdout


@pytest.mark.parametrize(
    ("filler", "megabytes", "words"),
    [(b"x", 200, "over the limit of 128 MiB"), (b"\n", 2000, "no record in 512 MiB"), (b"[", 1, "nested too deeply")],
)
def test_limits_hold_under_a_memory_cap(filler, megabytes, words, log, tmp_path):
    (tmp_path / "log").write_bytes(zstandard.compress(log) + zstandard.compress(filler * 2**20) * megabytes)
    result = cli(
        "info",
        tmp_path / "log",
        env={"TPREPORT_JOBS": 1},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30,) * 2),
    )
    assert words in result.stderr and "activate" in result.stdout
