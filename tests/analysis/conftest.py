"""Facts and findings of recorded programs."""

import pytest
from helpers import PROGRAMS, by_name, record, report

import tpreport
from tpreport.analysis.survey import Survey, figures_only


@pytest.fixture(autouse=True)
def one_job(monkeypatch):
    """These tests read many small logs, which a fresh interpreter for each would make slow."""
    monkeypatch.setenv("TPREPORT_JOBS", "1")


@pytest.fixture
def facts_of():
    """facts_of(logs, name) gives all that is known about one kernel."""

    def get(logs, name):
        run = tpreport.read(logs, kernels=name)
        return Survey(run, figures_only(skip=())).facts(by_name(run.kernels)[name])

    return get


@pytest.fixture(scope="session")
def kernels_without_data(once):
    """kernels_without_data(program, target) reads no tensor's values, which takes minutes for those of gigabytes."""

    def get(program, target):
        def make(folder):
            record(folder / "logs", program, options=["--target", target], cwd=PROGRAMS)

        return by_name(report(once(f"{program}-{target}-without-data", make) / "logs")["kernels"])

    return get


@pytest.fixture(scope="session")
def symptoms(recorded):
    """The kernels of symptoms.py, as report.json has them."""
    return by_name(report(recorded("symptoms.py", "sm_90"))["kernels"])
