"""Leaves out the runs that a later run of the same command supersedes."""

from collections import defaultdict

from msgspec import Struct, field

from tpreport.logs.harvest import Harvest


class _Run(Struct):
    start: float
    last_seen: float
    hosts: set[str | None] = field(default_factory=set)
    ranks: set[int] = field(default_factory=set)
    harvests: list[Harvest] = []


def drop_superseded(harvests: list[Harvest]) -> int:
    """Returns how many runs there were of that kind."""
    count = 0
    for runs in _runs_by_command(harvests):
        is_distributed = len({rank for run in runs for rank in run.ranks}) > 1
        for run in runs:
            if any(_supersedes(later, run, is_distributed) for later in runs):
                count += 1
                for harvest in run.harvests:
                    harvest.forget(harvest.processes[0].id)
    return count


def _runs_by_command(harvests: list[Harvest]) -> list[list[_Run]]:
    """Only our own segments name their command, and each of them is of one process."""
    commands: dict[str, dict[str | None, _Run]] = defaultdict(dict)
    for harvest in harvests:
        process = harvest.processes[0] if harvest.processes else None
        if process is None or process.command is None or process.run_start is None:
            continue
        run = commands[process.command].setdefault(process.run, _Run(process.run_start, process.run_start))
        run.last_seen = max(run.last_seen, process.start or 0, *(batch.end or 0 for batch in harvest.batches))
        run.hosts.add(process.host)
        if process.rank is not None:
            run.ranks.add(process.rank)
        run.harvests.append(harvest)
    return [list(runs.values()) for runs in commands.values()]


def _supersedes(later: _Run, earlier: _Run, is_distributed: bool) -> bool:
    """Runs that overlap in time are parts of one job, and so are those of other ranks or other machines."""
    if later.start <= earlier.last_seen:
        return False
    same_host = not later.hosts.isdisjoint(earlier.hosts)
    if not later.ranks or not earlier.ranks:
        return same_host
    same_rank = not later.ranks.isdisjoint(earlier.ranks)
    return same_rank and (same_host or is_distributed)  # a scheduler may put a job's ranks on other machines each time
