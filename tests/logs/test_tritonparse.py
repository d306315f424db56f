"""Reading tritonparse's logs."""

import json
import shutil

from helpers import Page, by_name, counts, execute, records, write_records
from log_samples import SMALL

import tpreport
from tpreport.model import Group


def test_parsed_output_alone_and_beside_its_raw_log(peer_logs, tmp_path):
    shutil.copytree(peer_logs, tmp_path / "raw")
    execute("tritonparseoss", "parse", tmp_path / "raw", "--all-ranks", "-o", tmp_path / "parsed")
    assert counts(tpreport.read(tmp_path / "parsed")) == counts(tpreport.read(tmp_path)) == SMALL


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
