"""A way to ask where lines of IR come from."""

import pytest

from tpreport.file_names import base_name


@pytest.fixture(autouse=True)
def one_job(monkeypatch):
    """These tests read many small logs, which a fresh interpreter for each would make slow."""
    monkeypatch.setenv("TPREPORT_JOBS", "1")


@pytest.fixture
def chains():
    """chains(stages, stage, text) gives the call chains of all lines that hold the text."""

    def get(stages, stage, text):
        listing = stages.listing(stage)
        found = [stages.chains[at] for line, at in zip(listing.lines, listing.locations) if text in line]
        assert found, (stage, text)
        return {tuple((base_name(file), line) for file, line in chain) for chain in found}

    return get
