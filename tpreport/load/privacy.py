"""Takes user names, host names and private folders out of a whole run, before anything else sees it."""

import re
from typing import Any, cast

from msgspec import Struct, structs

from tpreport.load.amd_words import AmdWordMasker
from tpreport.load.ir_strings import StageRewriter
from tpreport.load.paths import PrivateNames
from tpreport.load.python_text import rewrite_comments
from tpreport.memo import Memo
from tpreport.model import (
    Call,
    Definition,
    Failure,
    Frame,
    GpuFault,
    Launches,
    Problem,
    Process,
    Run,
    Scalar,
    Stage,
    Tensor,
    Value,
    Variant,
)

# The user and the host in the name of one of tritonparse's logs.
_IN_LOG_NAME = re.compile(r"(?<=dedicated_log_triton_trace_).*?_(?=rank_|pid_|_mapped|\.)|host_[^/]*_(?=\.)")
_PROSE = (Frame, Failure, GpuFault, Problem)
_NEVER_SHOWN = ("blobs",)  # where the files are, so that they can be copied


def scrub(run: Run) -> None:
    """Every field is cleaned, so one that is added later cannot be forgotten."""
    scrubber = _Scrubber(PrivateNames(run))
    run.notes = scrubber.clean(run.notes, prose=True)
    run.problems = [structs.replace(one, file=_IN_LOG_NAME.sub("", one.file)) for one in run.problems]
    run.processes = list(map(_anonymous, run.processes))
    stacks, run.stacks = run.stacks, {}
    sources, run.extra_sources = run.extra_sources, {}
    for name in run.__struct_fields__:
        if name not in _NEVER_SHOWN:
            setattr(run, name, scrubber.clean(getattr(run, name)))
    frames: Memo[Frame, Frame] = Memo(scrubber.clean)
    run.stacks = {key: tuple([frames[frame] for frame in stack]) for key, stack in stacks.items()}
    run.extra_sources = {scrubber.clean(file): scrubber.clean_code(text) for file, text in sources.items()}
    run.scrubbed = True


def _anonymous(process: Process) -> Process:
    return structs.replace(process, user=None, host=None, home=None, cwd=None)


class _Scrubber:
    """Stages and launches are packed, so they are given a filter that runs as they are unpacked."""

    def __init__(self, names: PrivateNames) -> None:
        self._names = names
        self._rewrite_stage = StageRewriter(names.without_known_paths, names.without_paths_not_in_source)

    def clean[T](self, value: T, prose: bool = False) -> T:
        """A copy with every string in it cleaned. People's names are replaced only in `prose`."""
        return cast(T, self._clean(value, prose))

    def clean_code(self, source: str) -> str:
        """A change to anything but a comment would change the kernel."""
        return rewrite_comments(source, self._names.without_paths)

    def _clean(self, value: Any, prose: bool) -> Any:
        if isinstance(value, str):
            return self._names.without_paths_or_people(value) if prose else self._names.without_paths(value)
        if isinstance(value, Struct):
            return self._clean_record(value, prose or isinstance(value, _PROSE))
        if isinstance(value, list | tuple):
            items = [self._clean(item, prose) for item in value]
            return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)
        if isinstance(value, dict):
            return {self._clean(key, prose): self._clean(item, prose) for key, item in value.items()}
        return value

    def _clean_record(self, record: Struct, prose: bool) -> Struct:
        if isinstance(record, Scalar):
            text = self._names.without_paths(record.text)
            return record if text == record.text else structs.replace(record, text=text, shortened=True)
        if isinstance(record, Stage):
            return record.filtered(self._rewrite_stage)
        if isinstance(record, Launches):
            return structs.replace(record, clean=self._clean_call)
        fields = {name: self._clean(getattr(record, name), prose) for name in record.__struct_fields__}
        if isinstance(record, Definition):
            fields["source"] = self.clean_code(record.source)
        elif isinstance(record, Variant) and (record.target or "").startswith("gfx"):
            masker = AmdWordMasker(record, self._rewrite_stage, self._names.folders_not_in_source)
            for name in record.packed.keys() & {"llir", "amdgcn"}:
                fields["packed"][name] = record.packed[name].filtered(masker)
        return type(record)(**fields)

    def _clean_call(self, call: Call) -> Call:
        if call.test is None and all(map(_holds_no_text, call.values)):
            return call
        return structs.replace(call, values=self.clean(call.values), test=self.clean(call.test, prose=True))


def _holds_no_text(value: Value) -> bool:
    return type(value) is Tensor or (type(value) is Scalar and value.type != "str")
