"""`pytest --tpreport site/` records a test run and builds its report."""

import shutil
import tempfile
from collections.abc import Generator
from pathlib import Path

import pytest

import tpreport


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tpreport")
    group.addoption(
        "--tpreport", metavar="OUTPUT", help="record Triton kernels and build a report: a folder, .zip or .html"
    )
    group.addoption("--tpreport-logs", metavar="DIR", help="keep the logs in this folder")
    group.addoption("--tpreport-target", metavar="TARGET", help="compile for sm_90, gfx942 or the like, with no GPU")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("tpreport") or config.getoption("tpreport_logs"):
        config.pluginmanager.register(_Labeller())
        if not hasattr(config, "workerinput"):  # xdist's workers are child processes, and so are recorded
            config.pluginmanager.register(_Reporter(config))


class _Labeller:
    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        from tpreport.capture.journal import Journal

        Journal.test = item.nodeid
        try:
            return (yield)
        finally:
            Journal.test = None


class _Reporter:
    def __init__(self, config: pytest.Config) -> None:
        output, kept = config.getoption("tpreport"), config.getoption("tpreport_logs")
        self.output = config.invocation_params.dir / output if output else None
        self.logs = config.invocation_params.dir / kept if kept else Path(tempfile.mkdtemp(prefix="tpreport-"))
        self.discard = not kept
        try:
            self.recording = tpreport.record(self.logs, target=config.getoption("tpreport_target")).start_on_import()
        except tpreport.TpreportError as error:
            raise pytest.UsageError(str(error)) from error

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        """By now xdist's workers have left, and their logs are whole."""
        from tpreport import terminal

        self.recording.stop()
        try:
            if self.output:
                terminal.show_built(tpreport.build(self.logs, self.output))
        except tpreport.TpreportError as error:
            self.discard = self.discard and not any(self.logs.iterdir())
            where = "" if self.discard else f" The logs are in {self.logs}."
            terminal.say(f"tpreport: {error}{where}", error=True)
        if self.discard:
            shutil.rmtree(self.logs, ignore_errors=True)
