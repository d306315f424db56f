import pytest


@pytest.fixture
def in_this_process(monkeypatch):
    """With more than one job, a build from a process that has threads runs in a fresh interpreter."""
    monkeypatch.setenv("TPREPORT_JOBS", "1")
