"""Joins the harvests of all blocks into one run: each variant once, grouped by kernel."""

import hashlib
import re
import signal
from collections import defaultdict

from msgspec import structs

from tpreport.logs.harvest import MOST_PROBLEMS, Exit, Harvest
from tpreport.model import Call, Ending, Kernel, PackedBatch, Process, Run, Tuning, Variant
from tpreport.model.stages import Stage, in_order

_DEVICE_FAULT = re.compile(r"\b(CUDA|HIP)\b.{0,12}error|Error \[(CUDA|HIP)\]", re.IGNORECASE)


class Merger:
    def __init__(self) -> None:
        self.run = Run()
        self.processes: dict[str, Process] = {}
        self.variants: dict[str, Variant] = {}
        self.recorded_by: dict[str, dict[str, None]] = defaultdict(dict)
        self.stages: dict[str, dict[str, bytes]] = defaultdict(dict)
        self.batches: list[tuple[str, PackedBatch]] = []  # with the file that each came from
        self.tunings: list[tuple[str, str, Tuning]] = []
        self.derived: set[str] = set()
        self.last_launches: dict[str, list[tuple[str, Call]]] = {}
        self.exits: dict[str, Exit] = {}
        self.statuses: dict[str, int] = {}
        self.blocks = 0

    def add(self, place: str, harvest: Harvest) -> None:
        self.blocks += 1
        for process in harvest.processes:
            known = self.processes.setdefault(process.id, process)
            known.rank = process.rank if known.rank is None else known.rank
            known.gpu, known.versions = known.gpu or process.gpu, process.versions | known.versions
            known.start = min(filter(None, (known.start, process.start)), default=None)
        for process_id, variant in harvest.variants:
            earlier = self.variants.get(variant.hash)
            self.variants[variant.hash] = _join(earlier, variant) if earlier else variant
            self.recorded_by[variant.hash][process_id] = None
        for digest, stage, text in harvest.stages:
            self.stages[digest].setdefault(stage, text)
        for batch in harvest.batches:
            batch.block = self.blocks
            self.batches.append((place, batch))
        self.tunings += [(place, process_id, tuning) for process_id, tuning in harvest.tunings]
        if harvest.derived:
            self.derived.add(place)
        self.last_launches |= harvest.last_launches
        self.exits |= harvest.exits
        self.statuses |= harvest.statuses
        self.run.unknown_types |= harvest.unknown_types
        self.run.stacks |= harvest.stacks
        self.run.notes += [note for note in dict.fromkeys(harvest.notes) if note not in self.run.notes]
        self.run.problems += harvest.problems[: MOST_PROBLEMS - len(self.run.problems)]
        self.run.skipped_records += harvest.skipped

    def finish(self) -> Run:
        processes = sorted(self.processes.values(), key=lambda p: (p.rank or 0, p.start or 0, p.pid or 0, p.id))
        order = defaultdict(int, {process.id: index for index, process in enumerate(processes)})
        kernels = _Kernels()
        for variant in sorted(self.variants.values(), key=lambda v: min(order[id] for id in self.recorded_by[v.hash])):
            variant.packed = variant.packed or in_order(Stage(*pair) for pair in self.stages[variant.hash].items())
            if not variant.ranks:
                variant.ranks = {rank for id in self.recorded_by[variant.hash] if (rank := self._rank(id)) is not None}
            kernels.add(variant)

        raw = {batch.process for place, batch in self.batches if place not in self.derived}
        batches = [batch for place, batch in self.batches if place not in self.derived or batch.process not in raw]
        starts: dict[tuple[str, int], float] = {}
        for batch in batches:
            starts.setdefault((batch.process, batch.block), batch.start or 0)
        batches.sort(key=lambda b: (order[b.process], starts[b.process, b.block], b.rank is not None, b.block))
        for batch in batches:
            batch.rank = self._rank(batch.process) if batch.rank is None else batch.rank
            kernels.find(batch.variant, batch.name).launches.batches.append(batch)
        for place, process_id, tuning in self.tunings:
            if place not in self.derived or process_id not in raw:
                digest = next((trial.variant for trial in tuning.trials if trial.variant in self.variants), None)
                kernels.find(digest, tuning.name).tunings.append(structs.replace(tuning, rank=self._rank(process_id)))
        for process in processes:
            if (last := self.last_launches.get(process.id)) and (ending := self._ending(process, last)):
                kernels.find(ending.variant, last[-1][0]).endings.append(ending)
        self.run.kernels, self.run.processes = kernels.finish(), processes
        return self.run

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


def _join(earlier: Variant, later: Variant) -> Variant:
    """Two records of one hash. One that got further replaces the note that a compilation had started."""

    def progress(variant: Variant) -> int:
        if variant.error is None:
            return 2
        return {"load": 3}.get(variant.error.stage, int(variant.error.type != "crash"))

    both_started = progress(earlier) == progress(later) == 0
    best, other = (later, earlier) if progress(later) > progress(earlier) or both_started else (earlier, later)
    for name in ("metadata", "environment", "parameters", "definitions", "packed", "files", "times",
                 "compile_id", "stack", "target"):  # fmt: skip
        if not getattr(best, name):
            setattr(best, name, getattr(other, name))
    if best.registers is None:
        best.registers, best.local_bytes = other.registers, other.local_bytes
    best.compilations += other.compilations
    best.cache_hits += other.cache_hits
    best.trial = best.trial and other.trial
    best.dry = best.dry and other.dry
    best.ranks |= other.ranks
    return best


class _Kernels:
    """A kernel is a name and its source: Inductor gives one name to many functions."""

    def __init__(self) -> None:
        self.by_source: dict[tuple[str, str], Kernel] = {}
        self.ids: set[str] = set()
        self.by_hash: dict[str | None, Kernel] = {}
        self.by_name: dict[str, dict[str, Kernel]] = defaultdict(dict)

    def add(self, variant: Variant) -> None:
        variant.id = variant.hash[:8]
        while variant.id in self.ids:
            variant.id = hashlib.sha256(f"{variant.id}{variant.hash}".encode()).hexdigest()[:8]
        self.ids.add(variant.id)
        source = variant.definitions[0].source.rstrip() if variant.definitions else ""
        kernel = self._kernel(variant.name, source)
        kernel.variants.append(variant)
        self.by_hash[variant.hash] = kernel
        for name in (variant.name, str(variant.metadata.get("name"))):
            self.by_name[name][source] = kernel

    def find(self, digest: str | None, name: str) -> Kernel:
        if digest in self.by_hash:
            return self.by_hash[digest]
        namesakes = list(self.by_name[name].values())
        return namesakes[0] if len(namesakes) == 1 else self._kernel(name, "")

    def _kernel(self, name: str, source: str) -> Kernel:
        return self.by_source.setdefault((name, source), Kernel(name, ""))

    def finish(self) -> list[Kernel]:
        """Slugs depend on the name and the file's name, so links outlive edits to the kernel and other builds."""
        taken: set[str] = set()
        for (name, source), kernel in sorted(self.by_source.items(), key=lambda item: item[0]):
            files = [definition.file for variant in kernel.variants for definition in variant.definitions[:1]]
            seed = f"{name}\n{min((file.rpartition('/')[2] for file in files), default='')}"
            stem = re.sub(r"[^A-Za-z0-9_]+", "-", name)[:60].strip("_-") or "kernel"  # Jekyll hides a leading `_`
            while (slug := f"{stem}-{hashlib.sha256(seed.encode()).hexdigest()[:6]}").lower() in taken:
                seed += f"\n{source}"
            taken.add(slug.lower())
            kernel.slug = slug
        return sorted(self.by_source.values(), key=lambda kernel: (kernel.name, kernel.slug))
