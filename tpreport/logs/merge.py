"""Joins the harvests of all blocks into one run: each variant once, grouped by kernel."""

import re
import signal
from collections import defaultdict
from enum import IntEnum
from typing import NamedTuple

from msgspec import structs

from tpreport.logs.harvest import MOST_PROBLEMS, Harvest
from tpreport.logs.kernels import Kernels
from tpreport.logs.lives import Exit
from tpreport.model import Call, Ending, PackedBatch, Process, Run, Tuning, Variant
from tpreport.model.stages import Stage, in_order

_DEVICE_FAULT = re.compile(r"\b(CUDA|HIP)\b.{0,12}error|Error \[(CUDA|HIP)\]", re.IGNORECASE)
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
        self.last_launches: dict[str, list[tuple[str, Call]]] = {}
        self.exits: dict[str, Exit] = {}
        self.statuses: dict[str, int] = {}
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
            earlier = self.variants.get(variant.hash)
            self.variants[variant.hash] = _join(earlier, variant) if earlier else variant
            self.recorded_by[variant.hash][process_id] = None
        for digest, stage, text in harvest.stages:
            self.stages[digest].setdefault(stage, Stage(stage, text))
        for batch in harvest.batches:
            batch.block = self.blocks
            self.batches.append(batch)
        self.tunings += [_FoundTuning(process_id, tuning) for process_id, tuning in harvest.tunings]
        self.last_launches |= harvest.lives.last_launches
        self.exits |= harvest.lives.exits
        self.statuses |= harvest.lives.statuses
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
        for process in self.run.processes:
            if (last := self.last_launches.get(process.id)) and (ending := self._ending(process, last)):
                name, _ = last[-1]
                kernels.find(ending.variant, name).endings.append(ending)
        self.run.kernels = kernels.finish()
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

    def _ending(self, process: Process, last: list[tuple[str, Call]]) -> Ending | None:
        status, traceback, certain = self.statuses.get(process.run or ""), "", True
        if closing := self.exits.get(process.id):
            if not closing.error or not _DEVICE_FAULT.search(closing.error):
                return None
            message, traceback = closing.error, closing.traceback
        elif status == 0 or self._crashed_compiling(process):
            return None
        elif status is None:
            message, certain = "The log stops without an exit: the process was killed, or is still running.", False
        elif -status in set(signal.Signals):
            message = f"The process was killed by {signal.Signals(-status).name}."
        else:
            message = f"The process was killed or left without cleaning up; the command's status was {status}."
        launches = tuple(f"{name}, grid {call.grid}" for name, call in last)
        return Ending(message, certain, traceback, process.id, process.rank, last[-1][1].variant, launches)

    def _crashed_compiling(self, process: Process) -> bool:
        return any(
            variant.error and variant.error.type == "crash" and process.id in self.recorded_by[variant.hash]
            for variant in self.variants.values()
        )


def _process_order(process: Process) -> tuple[int, float, int, str]:
    return process.rank or 0, process.start or 0, process.pid or 0, process.id


class _Progress(IntEnum):
    """How far a record of a compilation got."""

    STARTED = 0
    FAILED = 1
    COMPILED = 2
    FAILED_TO_LOAD = 3


def _progress(variant: Variant) -> _Progress:
    if variant.error is None:
        return _Progress.COMPILED
    if variant.error.stage == "load":
        return _Progress.FAILED_TO_LOAD
    return _Progress.STARTED if variant.error.type == "crash" else _Progress.FAILED


def _join(earlier: Variant, later: Variant) -> Variant:
    """Two records of one hash. One that got further replaces the note that a compilation had started."""
    if _progress(later) > _progress(earlier) or _progress(earlier) == _Progress.STARTED:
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
