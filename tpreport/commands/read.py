"""`tpreport.read`."""

from collections.abc import Iterable

from tpreport import parallel
from tpreport.commands.arguments import Logs, as_globs, as_paths
from tpreport.logs.reader import read_logs
from tpreport.model import Run


def read(logs: Logs, *, kernels: str | Iterable[str] = (), all_runs: bool = False) -> Run:
    """Read tpreport or tritonparse logs from files, folders or archives, with paths as recorded.

    `kernels` keeps only the kernels whose names match one of these globs, and `all_runs` keeps the runs that a later
    one superseded. Records that cannot be read are counted in `Run.skipped_records`.
    Raises TpreportError if nothing usable is found.
    """
    return parallel.where_forking_is_safe(read_logs, as_paths(logs), as_globs(kernels), all_runs)
