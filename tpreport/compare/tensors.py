"""Compares the saved tensors of two runs, launch by launch."""

from collections.abc import Iterator

from tpreport.analysis.changes import Change, KernelChange
from tpreport.analysis.facts import KernelFacts
from tpreport.analysis.survey import Survey
from tpreport.compare.changes import kernel_pairs
from tpreport.errors import TpreportError
from tpreport.logs.tensors import load_blob
from tpreport.model import Run


def compare_tensors(old: Survey, new: Survey, changes: list[KernelChange], atol: float, rtol: float) -> int:
    """Adds the tensors that differ to `changes`, as regressions, and returns how many were compared."""
    compared = 0
    for before, after in kernel_pairs(old, new):
        if not before or not after:
            continue
        earlier, found = dict(_saved(before)), []
        for (turn, path), digest in _saved(after):
            if (turn, path) in earlier:
                compared += 1
                if difference := _difference(old.run, earlier[turn, path], new.run, digest, atol, rtol):
                    found.append(Change(f"`{path}` before real launch {turn}", "saved", difference, regression=True))
        if found:
            change = next((one for one in changes if one.slug == after.kernel.slug), None)
            if change is None:
                changes.append(change := KernelChange("changed", after.kernel.name, after.kernel.slug))
            change.changes += found
    if not compared:
        raise TpreportError("The runs have no saved tensors in common. Record both with --blobs.")
    return compared


def _saved(kernel: KernelFacts) -> Iterator[tuple[tuple[int, str], str]]:
    """Outputs are left out: before a launch they hold whatever was in memory."""
    codes = {facts.variant.hash: facts.code for facts in kernel.variants}
    for turn, launch in enumerate(launch for launch in kernel.kernel.launches if not launch.call.trial):
        code = codes.get(launch.call.variant or "")
        for path, data in (launch.data or {}).items():
            if data.blob and not (code and code.only_writes(path)):
                yield (turn, path), data.blob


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
