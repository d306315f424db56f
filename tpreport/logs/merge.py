"""Joins the harvests of all blocks into one run: each variant once, grouped by kernel."""

from collections import defaultdict
from enum import IntEnum
from typing import NamedTuple

from msgspec import structs

from tpreport.logs.endings import Endings
from tpreport.logs.harvest import MOST_PROBLEMS, Harvest
from tpreport.logs.kernels import Kernels
from tpreport.logs.lives import Lives
from tpreport.logs.suspects import file_fault
from tpreport.model import Failure, PackedBatch, Process, Run, Tuning, Variant
from tpreport.model.stages import Stage, in_order

_FROM_EITHER_RECORD = (
    "metadata",
    "environment",
    "parameters",
    "definitions",
    "packed",
    "files",
    "times",
    "compile_id",
    "stack",
    "target",
)


class _FoundTuning(NamedTuple):
    process: str
    tuning: Tuning


class Merger:
    def __init__(self) -> None:
        self.run = Run()
        self.processes: dict[str, Process] = {}
        self.variants: dict[str, Variant] = {}
        self.recorded_by: dict[str, dict[str, None]] = defaultdict(dict)
        self.stages: dict[str, dict[str, Stage]] = defaultdict(dict)
        self.batches: list[PackedBatch] = []
        self.tunings: list[_FoundTuning] = []
        self.lives = Lives()
        self.unfinished: dict[str, dict[str, Failure]] = defaultdict(dict)  # compilations, by process and hash
        self.blocks = 0

    def add(self, harvest: Harvest) -> None:
        self.blocks += 1
        for process in harvest.processes:
            known = self.processes.setdefault(process.id, process)
            known.rank = process.rank if known.rank is None else known.rank
            known.gpu = known.gpu or process.gpu
            known.versions = process.versions | known.versions
            known.start = min(filter(None, (known.start, process.start)), default=None)
        for process_id, variant in harvest.variants:
            if variant.error and _progress(variant) == _Progress.STARTED:
                self.unfinished[process_id][variant.hash] = variant.error
            else:
                self.unfinished[process_id].pop(variant.hash, None)
            earlier = self.variants.get(variant.hash)
            self.variants[variant.hash] = _join(earlier, variant) if earlier else variant
            self.recorded_by[variant.hash][process_id] = None
        for digest, stage, text in harvest.stages:
            self.stages[digest].setdefault(stage, Stage(stage, text))
        for batch in harvest.batches:
            batch.block = self.blocks
            self.batches.append(batch)
        self.tunings += [_FoundTuning(process_id, tuning) for process_id, tuning in harvest.tunings]
        self.lives.add(harvest.lives)
        self.run.unknown_types |= harvest.unknown_types
        self.run.stacks |= harvest.stacks
        self.run.notes += [note for note in dict.fromkeys(harvest.notes) if note not in self.run.notes]
        self.run.problems += harvest.problems[: MOST_PROBLEMS - len(self.run.problems)]
        self.run.skipped_records += harvest.skipped

    def finish(self) -> Run:
        self.run.processes = sorted(self.processes.values(), key=_process_order)
        order = defaultdict(int, {process.id: index for index, process in enumerate(self.run.processes)})
        kernels = Kernels()
        self._add_variants(kernels, order)
        self._add_launches(kernels, order)
        for found in self.tunings:
            digest = next((trial.variant for trial in found.tuning.trials if trial.variant in self.variants), None)
            tuning = structs.replace(found.tuning, rank=self._rank(found.process))
            kernels.find(digest, tuning.name).tunings.append(tuning)
        self.run.kernels = kernels.finish()
        self._add_endings()
        self._add_faults()
        return self.run

    def _add_variants(self, kernels: Kernels, order: dict[str, int]) -> None:
        def first_recorder(variant: Variant) -> int:
            return min(order[process] for process in self.recorded_by[variant.hash])

        for variant in sorted(self.variants.values(), key=first_recorder):
            variant.packed = variant.packed or in_order(self.stages[variant.hash].values())
            if not variant.ranks:
                ranks = map(self._rank, self.recorded_by[variant.hash])
                variant.ranks = {rank for rank in ranks if rank is not None}
            kernels.add(variant)

    def _add_launches(self, kernels: Kernels, order: dict[str, int]) -> None:
        block_starts: dict[tuple[str, int], float] = {}
        for batch in self.batches:
            block_starts.setdefault((batch.process, batch.block), batch.start or 0)

        def launch_order(batch: PackedBatch) -> tuple[int, float, bool, int]:
            knew_its_rank = batch.rank is not None  # a process learns it late, and then starts another file
            return order[batch.process], block_starts[batch.process, batch.block], knew_its_rank, batch.block

        for batch in sorted(self.batches, key=launch_order):
            if batch.rank is None:
                batch.rank = self._rank(batch.process)
            kernels.find(batch.variant, batch.name).launches.batches.append(batch)

    def _rank(self, process_id: str) -> int | None:
        return self.processes[process_id].rank if process_id in self.processes else None

    def _add_endings(self) -> None:
        endings = Endings(self.run.processes, self.lives)
        for variant in self.variants.values():
            if _progress(variant) == _Progress.STARTED:
                endings.settle(variant, self.unfinished)
        self.run.endings = endings.worth_telling(launchers={batch.process for batch in self.batches})

    def _add_faults(self) -> None:
        for process in self.run.processes:
            fault = self.lives.faults.get(process.id)
            if fault and (unproven := file_fault(fault, process, self.run.kernels)):
                self.run.faults.append(unproven)


def _process_order(process: Process) -> tuple[int, float, int, str]:
    return process.rank or 0, process.start or 0, process.pid or 0, process.id


class _Progress(IntEnum):
    """How far a record of a compilation got."""

    STARTED = 0
    INTERRUPTED = 1
    FAILED = 2
    COMPILED = 3
    FAILED_TO_LOAD = 4


def _progress(variant: Variant) -> _Progress:
    if variant.error is None:
        return _Progress.COMPILED
    if variant.error.interrupted:
        return _Progress.INTERRUPTED
    if variant.error.stage == "load":
        return _Progress.FAILED_TO_LOAD
    return _Progress.STARTED if variant.error.type == "crash" else _Progress.FAILED


def _fails_again(earlier: Variant, later: Variant) -> bool:
    """A program that got past a failure once may not get past it the last time."""
    if not earlier.error or not later.error or _progress(earlier) != _progress(later):
        return False
    return (later.error.time or 0) > (earlier.error.time or 0)


def _join(earlier: Variant, later: Variant) -> Variant:
    """Two records of one hash. One that got further replaces the note that a compilation had started."""
    if _progress(later) > _progress(earlier) or _progress(earlier) == _Progress.STARTED or _fails_again(earlier, later):
        best, other = later, earlier
    else:
        best, other = earlier, later
    for name in _FROM_EITHER_RECORD:
        if not getattr(best, name):
            setattr(best, name, getattr(other, name))
    if best.registers is None:
        best.registers = other.registers
        best.local_bytes = other.local_bytes
    best.compilations += other.compilations
    best.cache_hits += other.cache_hits
    best.trial = best.trial and other.trial
    best.dry = best.dry and other.dry
    best.ranks |= other.ranks
    return best
