"""A log gives the same report however it was saved."""

import codecs
import gzip
import json

import pytest
import zstandard
from helpers import EXAMPLE_LOGS, cli
from log_samples import lines

import tpreport
from tpreport.logs import blocks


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


def test_unknown_record_types_are_named_on_the_terminal(log, tmp_path):
    (tmp_path / "log").write_bytes(extended(log))
    assert (
        "unknown types were ignored: 'future'"
        in cli("build", tmp_path / "log", "-o", tmp_path / "site", "--strict").stderr
    )


def test_many_blocks_give_what_one_does(monkeypatch):
    def everything():
        return [
            (kernel.variants, list(kernel.launches), kernel.tunings) for kernel in tpreport.read(EXAMPLE_LOGS).kernels
        ]

    whole = everything()
    monkeypatch.setattr(blocks, "BLOCK", 1000)
    assert everything() == whole
