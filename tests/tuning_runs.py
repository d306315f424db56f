"""Recordings that the tests of several packages share."""

import sys

from helpers import PROGRAMS, execute


def timed_tuning(once):
    """A folder with the logs of each run in timed_tuning.py."""
    return once("timed-tuning", lambda folder: execute(sys.executable, PROGRAMS / "timed_tuning.py", folder))


def repeated_work_under_peer(once):
    """repeated_work.py, as the real tritonparse recorded it."""

    def make(folder):
        execute(sys.executable, "under_peer.py", folder / "logs", "sm_90", "repeated_work.py", cwd=PROGRAMS)

    return once("repeated-work-under-peer", make) / "logs"
