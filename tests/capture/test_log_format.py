"""The recorder writes what log_format.py declares, and the reader refuses anything else with one of two errors."""

import json
from collections import Counter
from contextlib import suppress

import msgspec
import pytest
from helpers import FIXTURES, PROGRAMS, record, records

from tpreport import log_format
from tpreport.errors import Malformed
from tpreport.logs.harvest import Batcher, Harvest
from tpreport.logs.native import NativeReader

HUGE = 10**400
WRONG = [None, True, -1, HUGE, 1.5, "", "x", "9" * 5000, [], [[]], ["tensor"], {}, {"kind": "group"}]


def through(shape, value):
    """Decoding drops unknown fields, so only a value that has none comes back equal."""
    decoded = msgspec.json.decode(json.dumps(value), type=shape)
    return json.loads(msgspec.json.encode(decoded))


def check_shapes(logs):
    """Returns the kinds of record and of form that were met."""
    met = set()
    for item in records(logs):
        if isinstance(item, list):
            assert through(log_format.Launch, item)[: len(item)] == item
            met.add("launch")
        elif "tpreport" in item:
            assert through(log_format.Header, item) == item
            met.add("header")
        else:
            assert through(log_format.RECORDS[item["type"]], item) == item
            met.add(item["type"])
            for form in item.get("forms", []):
                if form not in log_format.NUMBER_FORMS:
                    assert through(log_format.FORMS[form[0]], form) == form
                    met.add(form[0])
    return met


def test_what_is_written_has_the_declared_shapes(recorded, tmp_path):
    met = check_shapes(recorded("zoo.py", "sm_90")) | check_shapes(recorded("failures.py", "sm_90", "pass", status=1))
    record(tmp_path, PROGRAMS / "every_record.py", options=["--target", "sm_90", "--log-budget", "100kB"])
    met |= check_shapes(tmp_path)
    assert met >= {"header", "launch", *log_format.RECORDS, *log_format.FORMS} - {"note", "fault", "stack"}


def test_a_note_has_the_declared_shape(run_python, tmp_path):
    run_python("""
        with tpreport.record(logs, target="sm_90", blobs=True, blob_limit=1):
            launch()
    """)
    assert "note" in check_shapes(tmp_path / "logs")


def test_an_unknown_field_would_be_noticed():
    trial = {"config": {}, "surprise": 1}
    tuning = {"type": "tuning", "name": "add", "key": "", "trials": [trial]}
    assert through(log_format.TuningRecord, tuning) != tuning


def read(*items):
    harvest, batcher = Harvest(), Batcher()
    reader = NativeReader(harvest, batcher)
    for item in items:
        raw = json.dumps(item).encode()
        if isinstance(item, list):
            reader.launch(raw)
        elif "tpreport" in item:
            reader.header(1, raw)
        else:
            reader.read(item.get("type"), raw)
    reader.finish()
    batcher.finish()


def damaged(value):
    """Copies with one part wrong or missing."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield {other: kept for other, kept in value.items() if other != key}
            for wrong in (*WRONG, *damaged(item)):
                yield value | {key: wrong}
    elif isinstance(value, list):
        for index, item in enumerate(value[:12]):
            yield [*value[:index], *value[index + 1 :]]
            for wrong in (*WRONG, *damaged(item)):
                yield [*value[:index], wrong, *value[index + 1 :]]


def test_any_wrong_field_raises_only_the_two_errors():
    released = records(FIXTURES / "format-1")
    header = released[0]
    launch = next(item for item in released if isinstance(item, list))
    objects = [item for item in released if isinstance(item, dict) and "type" in item]
    call = next(item for item in objects if item["type"] == "call" and item["id"] == launch[2])
    fullest = {item["type"]: item for item in sorted(objects, key=len) if item["type"] != "stage"}
    stage = {"type": "stage", "hash": "0" * 8, "name": "ttir", "text": "AAAA"}
    good = [header, call, launch, launch[:2], stage, *fullest.values()]
    read(*good)

    outcomes = Counter()
    for index, item in enumerate(good):
        after = good[index + 1 : 4]
        for wrong in damaged(item):
            outcomes["tried"] += 1
            with suppress(Malformed, msgspec.DecodeError):
                read(*good[: min(index, 3)], wrong, *after)
                outcomes["accepted"] += 1
    assert 0 < outcomes["accepted"] < outcomes["tried"] / 2


def test_any_wrong_field_of_a_sequence_raises_only_the_two_errors():
    frame = ["a.py", 1, "main", "step()"]
    good = [
        {"tpreport": 2, "id": "a", "start": 1.0, "segment": 1, "segment_micros": 5, "part": "summary"},
        {"type": "frames", "id": 1, "caller": 0, "frames": [frame, 1, 1]},
        {"type": "call", "id": 1, "variant": "0" * 8, "name": "add", "names": [], "stack": 3, "forms": []},
        {"type": "sequence", "id": 1, "launches": [[1, [1, 1, 1]], [1, [2, 1, 1]]]},
        {"type": "moved", "id": 2, "sequence": 1, "old_stack": 1, "new_stack": 2},
        [2, 10],
        {"type": "cut", "launch": [2, 10], "made": 1},
        [3, 20, 1, [1, 1, 1]],
        {"type": "thinned", "launches": [[3, 1000]]},
    ]
    read(*good)
    outcomes = Counter()
    for index, item in enumerate(good):
        for wrong in damaged(item):
            outcomes["tried"] += 1
            with suppress(Malformed, msgspec.DecodeError):
                read(*good[:index], wrong, *good[index + 1 :])
                outcomes["accepted"] += 1
    assert 0 < outcomes["accepted"] < outcomes["tried"] / 2


@pytest.mark.parametrize(
    ("forms", "numbers", "reason"),
    [
        ([], [], "too few forms"),
        (["complex"], [1], "unknown form"),
        (["int"], [], "3 numbers where its call takes 4"),
        (["int"], ["one"], "not of type int"),
        (["int"], [1, 2], "5 numbers where its call takes 4"),
        ([["tensor", "int8", 1, -1, "cpu"]], [0, 0], "out of range"),
        ([["tensor", "int8", 1, 1, "cpu"]], [-1, 1, 0, 0, 0, 0], "negative"),
        ([["tensor", "int8", 1, 1, "cpu"]], ["8", 1, 0, 0, 0, 0], "text for a number"),
        ([["group", "tuple", "", 1, None]] * 2000 + ["int"], [1], "nested over"),
        ([["group", "tuple", "", 1, ["a", "b"]], "int"], [1], "more or fewer fields"),
    ],
)
def test_bad_forms_and_numbers_are_refused(forms, numbers, reason):
    call = {"type": "call", "id": 1, "variant": "0" * 8, "name": "add", "names": ["x"], "stack": 0, "forms": forms}
    with pytest.raises(Malformed, match=reason):
        read(call, [2, 0, 1, [1, 1, 1, *numbers]])


def test_bytes_that_are_not_utf8_are_refused():
    reader = NativeReader(Harvest(), Batcher())
    with pytest.raises((Malformed, msgspec.DecodeError), match="UTF-8"):
        reader.read("note", b'{"type":"note","text":"\xff"}')
    with pytest.raises((Malformed, msgspec.DecodeError), match="UTF-8"):
        reader.launch(b'[1,0,1,["\xff"]]')
