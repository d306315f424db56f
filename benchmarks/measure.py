"""Runs a command and says what it cost."""

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

TOOLS = Path(sys.executable).parent

# A small process in between: a child's peak memory starts from its parent's.
TIMER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of the largest process


def measure(tool, *arguments, repeats=1):
    """The quickest of the repeats."""
    command = [sys.executable, "-c", TIMER, TOOLS / tool, *map(str, arguments)]
    return min(Cost(*map(float, subprocess.check_output(command).split())) for _ in range(repeats))
