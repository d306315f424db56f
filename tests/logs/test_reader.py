import codecs
import gzip
import json
import resource
import shutil
import tarfile
import zipfile

import pytest
import zstandard
from helpers import EXAMPLE_LOGS, FIXTURES, Page, by_name, cli, counts, execute, records, write_records
from hypothesis import given, settings
from hypothesis import strategies as st

import tpreport
from tpreport.logs import blocks
from tpreport.model import Group, Scalar

SMALL = {"activate": (1, 1), "add": (2, 4)}
seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


@pytest.fixture(scope="module", params=["tpreport", "tritonparse"])
def log(request):
    """The bytes of small.py's log in each format."""
    get = request.getfixturevalue
    logs = get("peer_logs") if request.param == "tritonparse" else get("recorded")("small.py", "sm_90")
    return b"".join(path.read_bytes() for path in sorted(logs.glob("*.ndjson")))


def lines(data):
    return data.splitlines(keepends=True)


def extended(data):
    items = [json.loads(line) for line in lines(data)]
    items = [item | {"future": [float("nan"), float("inf")]} if isinstance(item, dict) else item for item in items]
    items += [{"event_type": "future"}, {"type": "future"}]
    return "".join(json.dumps(item) + "\n" for item in items).encode()


FORMS = {
    "bom": lambda data: codecs.BOM_UTF8 + data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n \n"),
    "no final newline": bytes.rstrip,
    "joined without a newline": lambda data: data.replace(b"}\n", b"}", 1),
    "gzip": gzip.compress,
    "zstd": zstandard.compress,
    "gzip member per record": lambda data: b"".join(map(gzip.compress, lines(data))),
    "zstd frame per record": lambda data: b"".join(map(zstandard.compress, lines(data))),
    "unknown fields, events and NaN": extended,
    "sorted keys": lambda data: "\n".join(
        json.dumps(json.loads(line), sort_keys=True) for line in lines(data)
    ).encode(),
    "indented array": lambda data: json.dumps([json.loads(line) for line in lines(data)], indent=2).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_log_gives_the_same_report(form, log, tmp_path):
    reports = []
    for folder, data in (("clean", log), ("changed/nested", FORMS[form](log))):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "renamed.txt").write_bytes(data)
        reports.append(tpreport.build(tmp_path / folder.split("/")[0], tmp_path / "site").report)
    assert reports[0] == reports[1]
    assert {kernel.name: kernel.launches for kernel in reports[1].kernels} == {"activate": 1, "add": 4}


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


def test_parsed_output_alone_and_beside_its_raw_log(peer_logs, tmp_path):
    shutil.copytree(peer_logs, tmp_path / "raw")
    execute("tritonparseoss", "parse", tmp_path / "raw", "--all-ranks", "-o", tmp_path / "parsed")
    assert counts(tpreport.read(tmp_path / "parsed")) == counts(tpreport.read(tmp_path)) == SMALL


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
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [path, *(found for key, child in children for found in paths(child, (*path, key)))]


@settings(seeded, max_examples=150)
@given(
    data=st.data(), wrong=st.sampled_from([None, True, -1, 0, 2**70, 1e300, "", "x/../<b>", [], [[1]], {}, {"a": 1}])
)
def test_a_wrong_field_costs_only_its_record(data, wrong, log, tmp_path_factory):
    items = [json.loads(line) for line in lines(log)]
    holder = item = data.draw(st.sampled_from(items))
    *parents, last = data.draw(
        st.sampled_from([path for path in paths(item) if path and path[0] != "tpreport" and len(path) < 6])
    )
    for key in parents:
        holder = holder[key]
    holder[last] = wrong
    folder = tmp_path_factory.mktemp("wrong")
    report = tpreport.build(write_records(folder / "log", items), folder / "site").report
    assert sum(kernel.launches for kernel in report.kernels) + report.skipped_records >= 4
    assert {"add", "activate"} & {kernel.name for kernel in report.kernels}


def test_skipped_records_are_named_everywhere(peer_logs, tmp_path):
    first, *rest = lines(next(peer_logs.glob("*.ndjson")).read_bytes())
    (tmp_path / "log.ndjson").write_bytes(b"".join([first, b"garbage\n", *rest, b'{"event_type": "lau']))
    result = cli("build", tmp_path / "log.ndjson", "-o", tmp_path / "site", "--strict", status=1)
    for text in (result.stderr, Page(tmp_path / "site/index.html").text):
        assert "log.ndjson:2" in text and f"log.ndjson:{len(rest) + 3}" in text
    assert "2 skipped records" in cli("build", tmp_path / "log.ndjson", "-o", tmp_path / "site").stdout


def test_launches_without_a_compilation_get_a_page(peer_logs, tmp_path):
    write_records(tmp_path / "log", [item for item in records(peer_logs) if item["event_type"] == "launch"])
    built = tpreport.build(tmp_path / "log", tmp_path / "site")
    add = by_name(built.report.kernels)["add"]
    assert (add.launches, add.variants, add.registers) == (4, [], None)
    assert "x_ptr shape" in Page(tmp_path / "site" / add.page).text


def test_one_hash_in_two_ranks_is_one_variant(peer_logs, tmp_path):
    for rank in (1, 2):
        write_records(tmp_path / f"trace_rank_{rank}_.ndjson", [item | {"pid": rank} for item in records(peer_logs)])
    run = tpreport.read(tmp_path)
    assert counts(run) == {"activate": (1, 2), "add": (2, 8)}
    assert [launch.rank for launch in by_name(run.kernels)["add"].launches] == [1] * 4 + [2] * 4


def test_many_blocks_give_what_one_does(monkeypatch):
    def everything():
        return [
            (kernel.variants, list(kernel.launches), kernel.tunings) for kernel in tpreport.read(EXAMPLE_LOGS).kernels
        ]

    whole = everything()
    monkeypatch.setattr(blocks, "BLOCK", 1000)
    assert everything() == whole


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


def test_a_corrupt_zip_is_reported(peer_logs, tmp_path):
    shutil.copytree(peer_logs, tmp_path / "logs")
    with zipfile.ZipFile(tmp_path / "logs/more.zip", "w") as archive:
        archive.writestr("a.ndjson", "x" * 1000)
    (tmp_path / "logs/more.zip").write_bytes((tmp_path / "logs/more.zip").read_bytes()[:500])
    assert [problem.file for problem in tpreport.read(tmp_path / "logs").problems] == ["more.zip"]


def test_format_1_opens_whole():
    """Written by the first release. Never regenerate it."""
    run = tpreport.read(FIXTURES / "format-1")
    kernels = by_name(run.kernels)
    assert counts(run) == {"add_bias": (1, 0), "centre": (1, 1), "matmul": (3, 13), "scale": (3, 3)}
    assert run.skipped_records == 0
    assert kernels["add_bias"].variants[0].error.source_line == ("/tmp/example/program.py", 55)
    assert [trial.config["BM"] for trial in kernels["matmul"].tunings[0].trials] == ["32", "64", "128"]
    assert [one.name for one in kernels["matmul"].variants[0].definitions] == ["matmul", "leaky_relu"]
    assert "v_mfma" in kernels["matmul"].variants[0].stage("amdgcn")
    launch = list(kernels["scale"].launches)[1]
    assert (launch.call.grid, launch.call.arguments["n"], launch.call.arguments["factor"]) == (
        (4, 1, 1),
        Scalar.of(1000),
        Scalar.of(0.5),
    )
    tensor = tpreport.load_tensor(run.blobs[launch.data["x_ptr"].blob].path)
    assert tensor.shape == launch.call.tensors()["x_ptr"].shape == (1024,)
    assert launch.data["x_ptr"].max == tensor.max().item()


def test_corpus_counts(corpus, corpus_folder, tmp_path):
    for name, expected in json.loads((corpus_folder / "counts.json").read_text()).items():
        report = tpreport.build(corpus / name, tmp_path / name).report
        kernels = report.kernels
        found = (
            len({kernel.name for kernel in kernels}),
            sum(len(k.variants) for k in kernels),
            sum(k.launches for k in kernels),
        )
        assert found == (expected["names"], expected["compiled_variants"], expected["launches"]), name
        assert report.skipped_records == 0


def test_corpus_structured_arguments(corpus):
    [launch] = tpreport.read(corpus / "launch-only").kernels[0].launches
    assert isinstance(launch.call.arguments["X"], Group)
    assert launch.call.tensors()["X.storage.data"].shape == (76, 32)
    [launch] = tpreport.read(corpus / "zoo", kernels="host_*").kernels[0].launches
    assert launch.call.tensors()["source.base"].strides == (32, 1)


def test_unknown_record_types_are_named_on_the_terminal(log, tmp_path):
    (tmp_path / "log").write_bytes(extended(log))
    assert (
        "unknown types were ignored: 'future'"
        in cli("build", tmp_path / "log", "-o", tmp_path / "site", "--strict").stderr
    )
