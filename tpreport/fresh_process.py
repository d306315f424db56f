"""Calls a function in a new interpreter, which has no threads and so may fork.

multiprocessing's "spawn" would do, but it imports the main module again, and so runs a script's top level twice.
"""

import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable
from pathlib import Path

from tpreport import parallel
from tpreport.errors import TpreportError

_SERVE = "import sys; sys.path[:] = sys.argv[1:]; from tpreport.fresh_process import serve; serve()"


def call_in_fresh_process[*Arguments, R](job: Callable[[*Arguments], R], *arguments: *Arguments) -> R:
    """The job, its arguments, and what it returns or raises all travel by pickle."""
    import_path = [*map(str, sys.path), str(Path(__file__).parent.parent)]
    command = [sys.executable, "-S", "-c", _SERVE, *import_path]  # without `site`, nothing can print or start a thread
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        try:
            reply, _ = child.communicate(pickle.dumps((job, arguments)))
        except BaseException:
            child.terminate()
            child.wait()
            raise
    if child.returncode:
        raise TpreportError(parallel.WORKER_KILLED)
    outcome: R | Exception = pickle.loads(reply)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def serve() -> None:
    parallel.collect_rarely()
    parallel.unwind_on_signals()
    with open(os.dup(sys.stdout.fileno()), "wb") as reply:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what the job prints must not mix with the reply
        job, arguments = pickle.load(sys.stdin.buffer)
        try:
            outcome = job(*arguments)
        except Exception as error:
            if not isinstance(error, TpreportError):
                error.add_note(traceback.format_exc())
            outcome = error
        pickle.dump(outcome, reply)
