"""Work is spread over all cores, but a process with threads never forks."""

import os
import signal
import sys
import threading

import pytest
from helpers import EXAMPLE_LOGS, execute

from tpreport import TpreportError, parallel
from tpreport.fresh_process import call_in_fresh_process

WITH_A_THREAD = """
import os, sys, threading, tpreport
print("top level")
os.register_at_fork(before=lambda: print("forked"))
threading.Thread(target=threading.Event().wait, daemon=True).start()
print(len(tpreport.read(sys.argv[1]).kernels), len(tpreport.build(sys.argv[1], "site").report.kernels))
"""
WORKERS_OF_A_JOB = """
import os
from tpreport import parallel

def pids():
    return os.getpid(), set(parallel.spread(lambda _: os.getpid(), range(50)))
"""


@pytest.fixture
def another_thread(monkeypatch):
    monkeypatch.setenv("TPREPORT_JOBS", "2")
    done = threading.Event()
    thread = threading.Thread(target=done.wait)
    thread.start()
    yield
    done.set()
    thread.join()


def test_the_api_does_not_fork_its_caller_or_run_its_script_twice(tmp_path):
    (tmp_path / "script.py").write_text(WITH_A_THREAD)
    result = execute(sys.executable, "-W", "error", "script.py", EXAMPLE_LOGS, cwd=tmp_path, env={"TPREPORT_JOBS": 2})
    assert (result.stdout, result.stderr) == ("top level\n4 4\n", "")


def test_with_threads_work_stays_in_the_process(another_thread):
    assert set(parallel.spread(lambda _: os.getpid(), range(50))) == {os.getpid()}


def test_a_job_still_gets_workers_in_a_fresh_process(another_thread, monkeypatch, tmp_path):
    (tmp_path / "workers_of_a_job.py").write_text(WORKERS_OF_A_JOB)
    monkeypatch.syspath_prepend(tmp_path)
    from workers_of_a_job import pids

    job, workers = parallel.where_forking_is_safe(pids)
    assert job != os.getpid()
    assert workers.isdisjoint({job, os.getpid()})


def test_errors_and_deaths_of_a_fresh_process_reach_the_caller():
    with pytest.raises(ValueError, match="invalid literal"):
        call_in_fresh_process(int, "x")
    with pytest.raises(TpreportError, match="was killed"):
        call_in_fresh_process(signal.raise_signal, signal.SIGKILL)
