"""Fixtures of the reader's tests."""

import pytest


@pytest.fixture(scope="module", params=["tpreport", "tritonparse"])
def log(request):
    """The bytes of small.py's log in each format."""
    get = request.getfixturevalue
    logs = get("peer_logs") if request.param == "tritonparse" else get("recorded")("small.py", "sm_90")
    return b"".join(path.read_bytes() for path in sorted(logs.glob("*.ndjson")))


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    """These tests read hundreds of small logs, and some patch the reader."""
    monkeypatch.setenv("TPREPORT_JOBS", "1")
