"""What tells a rerun of a command from another command, and from another part of the same job."""

import hashlib
import json
import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

# One command line stands for different work under each value of these.
_PART_OF_A_JOB = ("NODE_RANK", "SLURM_ARRAY_TASK_ID", "JOB_COMPLETION_INDEX")
_START_FIELD = 19  # in /proc/PID/stat, after the process's name


def command_digest(words: Sequence[str], *choices: object) -> str:
    """Only a digest is recorded, because a command line may hold secrets. `choices` are those of the recording."""
    folder = ""
    with suppress(OSError):  # it may have been deleted
        folder = os.getcwd()
    identity = [list(words), folder, [os.environ.get(name) for name in _PART_OF_A_JOB], choices]
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]


def own_command() -> list[str]:
    """Without the interpreter's options, which multiprocessing sets anew for each worker."""
    script = sys.argv[0] if sys.argv else ""
    if script in ("", "-"):  # typed or piped in, and so like no other
        return [script, str(program_start())]
    return sys.orig_argv if script == "-c" else sys.argv


@cache
def program_start() -> float | None:
    """When this program began. Its recordings and those of its multiprocessing workers are all one run of it."""
    multiprocessing = sys.modules.get("multiprocessing")
    parent = multiprocessing.parent_process() if multiprocessing else None
    try:
        status = Path(f"/proc/{parent.pid if parent else 'self'}/stat").read_bytes()
    except OSError:
        return None
    ticks_after_boot = int(status.rpartition(b")")[2].split()[_START_FIELD])
    boot = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
    return boot + ticks_after_boot / os.sysconf("SC_CLK_TCK")
