"""Runs a command and says what it cost."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

TOOLS = Path(sys.executable).parent


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of the largest process


def measure(tool, *arguments, repeats=1):
    """The quickest of the repeats."""
    costs = []
    for _ in range(repeats):
        start = time.perf_counter()
        child = subprocess.Popen(
            [TOOLS / tool, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            sys.exit(f"{tool} {' '.join(map(str, arguments))} failed with {child.returncode}")
        costs.append(Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(costs)
