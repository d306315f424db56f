"""Keeps one account of a process where there are several: both recorders', or a log and what was made from it."""

from collections import defaultdict
from enum import IntEnum
from itertools import combinations, product
from typing import NamedTuple

from msgspec import Struct

from tpreport.logs.harvest import Harvest
from tpreport.model import PackedBatch, Process

# tritonparse's times are whole seconds of local time, and every zone is a multiple of a quarter of an hour from UTC.
_SLACK_SECONDS = 2
_ZONE_STEP = 15 * 60
_FARTHEST_ZONE = 14 * 3600


class _Source(IntEnum):
    """Of two that hold as many launches, the lower says more about each."""

    OURS = 0
    THEIRS = 1
    PARSED = 2
    EXPORTED = 3


class _Subject(NamedTuple):
    pid: int | None
    name: str  # of a kernel, or a variant's hash


class _Account(Struct):
    """One source's launches of one kernel by one process."""

    host: str | None
    batches: list[PackedBatch] = []

    @property
    def times(self) -> list[float]:
        return [time for batch in self.batches for time in (batch.start, batch.end) if time is not None]


def drop_second_accounts(harvests: list[Harvest]) -> None:
    by_source = _by_source(harvests)
    if len(by_source) < 2:
        return
    processes = {process.id: process for harvest in harvests for process in harvest.processes}
    for better, worse in combinations(sorted(by_source), 2):
        _drop_repeated_launches(by_source[better], by_source[worse], processes)
        _drop_repeated_records(by_source[better], by_source[worse], processes)


def _by_source(harvests: list[Harvest]) -> dict[_Source, list[Harvest]]:
    parsed = {harvest.place for harvest in harvests if harvest.parsed}  # not every block of such a file shows it
    found = defaultdict(list)
    for harvest in harvests:
        if not harvest.processes:
            continue
        if harvest.writer == "tpreport":
            source = _Source.OURS
        elif harvest.place in parsed:
            source = _Source.PARSED
        else:
            source = _Source.EXPORTED if harvest.exported else _Source.THEIRS
        found[source].append(harvest)
    return found


def _drop_repeated_launches(better: list[Harvest], worse: list[Harvest], processes: dict[str, Process]) -> None:
    """Kernel by kernel the fuller account stays: either recorder may have been told to leave some out."""
    worse_accounts = _accounts(worse, processes)
    dropped: set[int] = set()
    for subject, accounts in _accounts(better, processes).items():
        pairs = [pair for pair in product(accounts, worse_accounts[subject]) if _of_one_process(*pair)]
        first = {id(batch): batch.count for account, _ in pairs for batch in account.batches}
        second = {id(batch): batch.count for _, account in pairs for batch in account.batches}
        dropped.update(second if sum(first.values()) >= sum(second.values()) else first)
    for harvest in better + worse:
        harvest.batches = [batch for batch in harvest.batches if id(batch) not in dropped]


def _accounts(harvests: list[Harvest], processes: dict[str, Process]) -> dict[_Subject, list[_Account]]:
    by_process: dict[tuple[str, str], _Account] = {}
    found = defaultdict(list)
    for batch in (batch for harvest in harvests for batch in harvest.batches if batch.process in processes):
        process = processes[batch.process]
        if (process.id, batch.name) not in by_process:
            account = by_process[process.id, batch.name] = _Account(process.host)
            found[_Subject(process.pid, batch.name)].append(account)
        by_process[process.id, batch.name].batches.append(batch)
    return found


def _of_one_process(first: _Account, second: _Account) -> bool:
    """They have the same pid, which other machines and later days use too."""
    if first.host and second.host and _short(first.host) != _short(second.host):
        return False
    first_times, second_times = first.times, second.times
    if not first_times or not second_times:
        return True
    # The second's clock is ahead by some amount between these, if the two overlap.
    least = max(min(second_times) - max(first_times) - _SLACK_SECONDS, -_FARTHEST_ZONE)
    most = min(max(second_times) - min(first_times) + _SLACK_SECONDS, _FARTHEST_ZONE)
    largest_zone = most // _ZONE_STEP * _ZONE_STEP
    return largest_zone >= least


def _short(host: str) -> str:
    return host.partition(".")[0]


def _drop_repeated_records(better: list[Harvest], worse: list[Harvest], processes: dict[str, Process]) -> None:
    """Compilations and tunings. Of those the better source is kept."""

    def subject(process_id: str, name: str) -> _Subject:
        return _Subject(processes[process_id].pid if process_id in processes else None, name)

    compiled = {subject(by, one.hash) for harvest in better for by, one in harvest.variants if not one.error}
    tuned = {subject(by, one.name) for harvest in better for by, one in harvest.tunings}
    for harvest in worse:
        harvest.variants = [(by, one) for by, one in harvest.variants if subject(by, one.hash) not in compiled]
        harvest.tunings = [(by, one) for by, one in harvest.tunings if subject(by, one.name) not in tuned]
