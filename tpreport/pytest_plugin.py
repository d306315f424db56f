"""`pytest --tpreport site/` records a test run and builds its report."""

import shutil
import tempfile
from pathlib import Path

import pytest

import tpreport


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tpreport")
    group.addoption(
        "--tpreport", metavar="OUTPUT", help="record Triton kernels and build a report: a folder, .zip or .html"
    )
    group.addoption("--tpreport-logs", metavar="DIR", help="keep the logs in this folder")
    group.addoption("--tpreport-all-runs", action="store_true", help="include earlier runs in the kept logs")
    group.addoption("--tpreport-target", metavar="TARGET", help="compile for sm_90, gfx942 or the like, with no GPU")


def pytest_configure(config: pytest.Config) -> None:
    is_worker = hasattr(config, "workerinput")  # xdist's workers are child processes, and so are recorded
    is_wanted = config.getoption("tpreport") or config.getoption("tpreport_logs")
    if is_wanted and not is_worker and not config.getoption("collectonly"):
        config.pluginmanager.register(_Reporter(config))


class _Reporter:
    def __init__(self, config: pytest.Config) -> None:
        from tpreport.capture import children
        from tpreport.capture.settings import VARIABLE

        output, kept = config.getoption("tpreport"), config.getoption("tpreport_logs")
        self.output = config.invocation_params.dir / output if output else None
        self.logs = config.invocation_params.dir / kept if kept else Path(tempfile.mkdtemp(prefix="tpreport-"))
        self.discard = not kept
        self.all_runs: bool = config.getoption("tpreport_all_runs")
        self.session: pytest.Session | None = None
        try:
            self.recording = tpreport.record(self.logs, target=config.getoption("tpreport_target")).start_on_import()
        except tpreport.TpreportError as error:
            raise pytest.UsageError(str(error)) from error
        inherited = self.recording.settings.environment()[VARIABLE]
        children.watch(inherited)  # xdist's controller may never import Triton
        config.add_cleanup(lambda: children.unwatch(inherited))

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self.session = session

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        """By now xdist's workers have left, and their logs are whole."""
        self.recording.stop()
        if self.output and self.session and not self._build(self.output):
            self.session.exitstatus = self.session.exitstatus or pytest.ExitCode.USAGE_ERROR
        if self.discard:
            shutil.rmtree(self.logs, ignore_errors=True)

    def _build(self, output: Path) -> bool:
        """Whether there is a report."""
        from tpreport import terminal

        if not any(self.logs.glob("*")):
            terminal.say("tpreport: no report was built: the tests compiled and launched no Triton kernel.", error=True)
            return False
        try:
            terminal.show_built(tpreport.build(self.logs, output, all_runs=self.all_runs))
        except tpreport.TpreportError as error:
            self.discard = False
            terminal.say(f"tpreport: no report was built: {error} The logs are in {self.logs}.", error=True)
            return False
        return True
