"""Takes user names, host names and private folders out of a whole run, before anything else sees it."""

import re
from typing import Any, cast

from msgspec import Struct, structs

from tpreport.load.ir_strings import StageRewriter
from tpreport.load.paths import PrivateNames
from tpreport.memo import Memo
from tpreport.model import Call, Ending, Failure, Frame, Place, Problem, Process, Run, Scalar, Stage, Tensor, Value

# The user and the host in the name of one of tritonparse's logs.
_IN_LOG_NAME = re.compile(r"(?<=dedicated_log_triton_trace_).*?_(?=rank_|pid_|_mapped|\.)|host_[^/]*_(?=\.)")


def scrub(run: Run) -> None:
    """Stages and launches are packed, so they are given a filter that runs as they are unpacked."""
    scrubber = _Scrubber(PrivateNames(run))
    for kernel in run.kernels:
        kernel.variants = scrubber.clean(kernel.variants)
        kernel.tunings = scrubber.clean(kernel.tunings)
        kernel.endings = scrubber.clean(kernel.endings)
        kernel.launches.clean = scrubber.clean_call
    frames: Memo[Frame, Frame] = Memo(scrubber.clean)
    run.stacks = {key: tuple([frames[frame] for frame in stack]) for key, stack in run.stacks.items()}
    run.notes = scrubber.clean(run.notes, prose=True)
    run.extra_sources = scrubber.clean(run.extra_sources)
    run.problems = scrubber.clean([structs.replace(one, file=_IN_LOG_NAME.sub("", one.file)) for one in run.problems])
    run.processes = list(map(_anonymous, run.processes))
    run.scrubbed = True


def _anonymous(process: Process) -> Process:
    return structs.replace(process, user=None, host=None, home=None, cwd=None)


class _Scrubber:
    def __init__(self, names: PrivateNames) -> None:
        self._names = names
        self._rewrite_stage = StageRewriter(names.without_paths)

    def clean_call(self, call: Call) -> Call:
        if call.test is None and all(map(_holds_no_text, call.values)):
            return call
        return structs.replace(call, values=self.clean(call.values), test=self.clean(call.test, prose=True))

    def clean[T](self, value: T, prose: bool = False) -> T:
        """A copy with every string in it cleaned. People's names are replaced only in `prose`."""
        return cast(T, self._clean(value, prose))

    def _clean(self, value: Any, prose: bool) -> Any:
        if isinstance(value, str):
            return self._names.without_paths_or_people(value) if prose else self._names.without_paths(value)
        if isinstance(value, Stage):
            return value.filtered(self._rewrite_stage)
        if isinstance(value, Struct):
            prose = prose or isinstance(value, Frame | Failure | Ending | Problem)
            return type(value)(**{name: self._clean(getattr(value, name), prose) for name in value.__struct_fields__})
        if isinstance(value, Place):
            return Place(self._clean(value.file, prose), value.line)
        if isinstance(value, list | tuple):
            return type(value)([self._clean(item, prose) for item in value])
        if isinstance(value, dict):
            return {self._clean(key, prose): self._clean(item, prose) for key, item in value.items()}
        return value


def _holds_no_text(value: Value) -> bool:
    return type(value) is Tensor or (type(value) is Scalar and value.type != "str")
