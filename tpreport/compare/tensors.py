"""Compares the saved tensors of two runs, launch by launch."""

from collections.abc import Iterator
from typing import NamedTuple

from tpreport.analysis.changes import Change, KernelChange
from tpreport.analysis.facts import KernelFacts
from tpreport.analysis.survey import Survey
from tpreport.compare.matching import match_kernels
from tpreport.errors import TpreportError
from tpreport.logs.tensors import load_blob
from tpreport.model import Run


class _Slot(NamedTuple):
    """Where a tensor was saved, in terms that two runs share."""

    turn: int  # among the real launches
    path: str


def compare_tensors(old: Survey, new: Survey, changes: list[KernelChange], atol: float, rtol: float) -> int:
    """Adds the tensors that differ to `changes`, as regressions, and returns how many were compared."""
    compared = 0
    for before, after in match_kernels(old, new):
        if not before or not after:
            continue
        earlier = dict(_saved(before))
        found = []
        for slot, digest in _saved(after):
            if slot not in earlier:
                continue
            compared += 1
            if difference := _difference(old.run, earlier[slot], new.run, digest, atol, rtol):
                what = f"`{slot.path}` before real launch {slot.turn}"
                found.append(Change(what, "saved", difference, regression=True))
        if found:
            _entry_for(after, changes).changes += found
    if not compared:
        raise TpreportError("The runs have no saved tensors in common. Record both with --blobs.")
    return compared


def _entry_for(facts: KernelFacts, changes: list[KernelChange]) -> KernelChange:
    for change in changes:
        if change.slug == facts.kernel.slug:
            return change
    changes.append(KernelChange("changed", facts.kernel.name, facts.kernel.slug))
    return changes[-1]


def _saved(kernel: KernelFacts) -> Iterator[tuple[_Slot, str]]:
    """Outputs are left out: before a launch they hold whatever was in memory."""
    codes = {facts.variant.hash: facts.code for facts in kernel.variants}
    for turn, launch in enumerate(launch for launch in kernel.kernel.launches.runs() if not launch.call.trial):
        code = codes.get(launch.call.variant or "")
        for path, data in (launch.data or {}).items():
            if data.blob and not (code and code.only_writes(path, launch.call)):
                yield _Slot(turn, path), data.blob


def _difference(old: Run, before: str, new: Run, after: str, atol: float, rtol: float) -> str | None:
    if before == after:
        return None
    if before not in old.blobs or after not in new.blobs:
        return "different, and a blob is missing"
    a, b = load_blob(old.blobs[before], before), load_blob(new.blobs[after], after)
    if a.shape != b.shape:
        return f"shape {list(b.shape)}, not {list(a.shape)}"
    if a.is_floating_point() or b.is_floating_point():
        apart = ~b.double().isclose(a.double(), rtol, atol, equal_nan=True)
    else:
        apart = a.long() != b.long()
    if not apart.any():
        return None
    most = float((a.double() - b.double())[apart].abs().max())
    return f"{int(apart.sum()):,} of {a.numel():,} values differ, by up to {most:.6g}"
