"""One pass over a kernel's launches: how each variant was used, and with what data."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

from msgspec import Struct, field

from tpreport.analysis.call_sites import call_site
from tpreport.analysis.launch_diff import LaunchDiff, Window
from tpreport.memo import Memo
from tpreport.model import Call, Frame, Group, Kernel, Launch, Tensor, Value
from tpreport.model.variants import short_id

WINDOW = 8192
MOST_SAMPLES = 40
MOST_SAMPLES_WITHOUT_BLOBS = 10
MOST_TIMED = 200
MOST_SESSIONS = 200
TIME_SLOTS = 4096
MOST_LARGE_CALLS = 4
WRAPS_AT = 1 << 31


class VariantUse(Struct):
    launches: int = 0  # trials included
    trials: int = 0
    captured: int = 0
    replayed: int = 0
    thinned: int = 0
    example: Launch | None = None  # the real launch that says most: with blobs, statistics or at least arguments
    latest: dict[str, Launch] = {}  # the last real launch of each process
    ranks: set[int] = field(default_factory=set)
    large_calls: list[Call] = []  # those with the largest tensors, if 32-bit offsets cannot span them
    non_finite: dict[str, Launch] = {}  # the first launch in which an argument held NaN, or else Inf
    gpu_us: float = 0
    timed: int = 0

    @property
    def real(self) -> int:
        return self.launches - self.trials


class Session(Struct):
    """A run of autotune trials and the launch that followed it."""

    trial: Call
    rank: int | None
    variants: dict[str | None, None] = {}
    winner: str | None = None


class Timing(NamedTuple):
    launches: int
    total_us: float


class Usage(Struct):
    real: LaunchDiff = field(default_factory=LaunchDiff)
    trials: LaunchDiff = field(default_factory=LaunchDiff)
    variants: dict[str | None, VariantUse] = {}
    sessions: list[Session] = []
    samples: list[Launch] = []  # launches with tensor data
    with_data: int = 0
    timings: dict[Call, Timing] = {}
    stacks: dict[str, int] = {}
    timeline: dict[int, int] = {}  # launches by time slot
    slot_seconds: float = 0.001

    @property
    def replayed(self) -> int:
        return sum(use.replayed for use in self.variants.values())

    @property
    def thinned(self) -> int:
        return sum(use.thinned for use in self.variants.values())


def usage(kernel: Kernel, stacks: dict[str, tuple[Frame, ...]]) -> Usage:
    history = _History(kernel, stacks)
    for is_single, launches in groupby(kernel.launches.runs(), _is_single):
        while batch := list(islice(launches, WINDOW)):
            if is_single:
                history.add(batch)
            else:
                history.add_runs(batch)
    return history.finish()


def _is_single(launch: Launch) -> bool:
    return launch.count == 1 and not launch.call.thinned


class _History:
    """Takes launches a batch at a time, so that all work but the least is done once per distinct call."""

    def __init__(self, kernel: Kernel, stacks: dict[str, tuple[Frame, ...]]) -> None:
        self._found = Usage()
        self._uses: dict[str | None, VariantUse] = defaultdict(VariantUse)
        self._sites: Memo[str | None, str] = Memo(lambda key: call_site(stacks.get(key or "", ())))
        self._ids: Memo[str | None, str | None] = Memo(lambda digest: digest and short_id(digest))
        self._ids.update({variant.hash: variant.id for variant in kernel.variants})
        self._session: Session | None = None
        self._session_process: str | None = None
        self._faulted = {ending.process for ending in kernel.endings}
        self._before_fault: dict[str, Launch] = {}

    def add(self, batch: list[Launch]) -> None:
        found = self._found
        real: dict[tuple[Call, int | None], list[int]] = defaultdict(list)
        trials: dict[tuple[Call, int | None], list[int]] = defaultdict(list)
        durations: dict[Call, list[float]] = defaultdict(list)
        for launch in batch:
            call = launch.call
            if call.trial or self._session:
                self._follow_autotuning(launch)
            if call.trial:
                trials[call, launch.rank].append(launch.number)
                continue
            real[call, launch.rank].append(launch.number)
            if launch.gpu_us is not None:
                use = self._uses[call.variant]
                use.gpu_us += launch.gpu_us
                use.timed += 1
                durations[call].append(launch.gpu_us)
            if launch.data:
                _add_data(found, self._uses[call.variant], launch)
        self._add_window(found.real, real, batch)
        self._add_window(found.trials, trials, batch)
        _add_timings(found, durations)
        _add_times(found, Counter([launch.time for launch in batch if launch.time is not None]))
        self._note_latest(batch)

    def add_runs(self, batch: list[Launch]) -> None:
        """Launches that each stand for many. They have neither measurements nor a place in an autotuning."""
        found = self._found
        whole = [launch for launch in batch if not launch.call.thinned]
        for launch in batch:
            _add_call(found, self._uses[launch.call.variant], launch, launch.count)
            if launch.call.thinned:
                (found.trials if launch.call.trial else found.real).count += launch.count
        for diff, is_trial in ((found.real, False), (found.trials, True)):
            for window in _windows([launch for launch in whole if launch.call.trial == is_trial]):
                diff.add(window, self._sites, self._ids)
        times: Counter[float] = Counter()
        for launch in whole:
            if launch.time is not None:
                times[launch.time] += launch.count
        _add_times(found, times)
        self._note_latest(whole)

    def _note_latest(self, batch: list[Launch]) -> None:
        latest = {(launch.process, launch.call.variant): launch for launch in batch if not launch.call.trial}
        for (process, variant), launch in latest.items():
            self._uses[variant].latest[process] = launch
        if self._faulted:
            self._before_fault |= {launch.process: launch for launch in batch if launch.process in self._faulted}

    def _follow_autotuning(self, launch: Launch) -> None:
        ongoing = self._session if launch.process == self._session_process else None
        self._session = _follow(self._found.sessions, ongoing, launch)
        self._session_process = launch.process

    def _add_window(self, diff: LaunchDiff, window: Window, batch: list[Launch]) -> None:
        diff.add(window, self._sites, self._ids)
        start = batch[0].number
        for (call, _), numbers in window.items():
            first = batch[numbers[0] - start]
            _add_call(self._found, self._uses[call.variant], first, len(numbers))

    def finish(self) -> Usage:
        found = self._found
        for launch in self._before_fault.values():  # that is the one to repeat
            self._uses[launch.call.variant].example = launch
        found.variants = dict(self._uses)
        examples = [use.example for use in self._uses.values() if use.example and use.example.data]
        by_number = {launch.number: launch for launch in found.samples + examples}
        found.samples = [by_number[number] for number in sorted(by_number)]
        return found


def _windows(runs: list[Launch]) -> Iterator[Window]:
    """A window has one group of numbers for each call, so another begins when a call comes again."""
    window: dict[tuple[Call, int | None], range] = {}
    for launch in runs:
        if (launch.call, launch.rank) in window:
            yield window
            window = {}
        window[launch.call, launch.rank] = range(launch.number, launch.number + launch.count)
    yield window


def _follow(sessions: list[Session], session: Session | None, launch: Launch) -> Session | None:
    call = launch.call
    if not call.trial:
        if session and call.variant in session.variants:
            session.winner = call.variant
        return None
    if session is None:
        session = Session(call, launch.rank)
        if len(sessions) < MOST_SESSIONS:
            sessions.append(session)
    session.variants[call.variant] = None
    return session


def _add_call(found: Usage, use: VariantUse, first: Launch, count: int) -> None:
    call = first.call
    use.launches += count
    if call.trial:
        use.trials += count
        return
    if call.captured:
        use.captured += count
    if call.replayed:
        use.replayed += count
    if call.thinned:
        use.thinned += count
    if first.rank is not None:
        use.ranks.add(first.rank)
    if call.stack:
        found.stacks[call.stack] = found.stacks.get(call.stack, 0) + count
    if use.example is None or (use.example.call.names is None and call.names is not None):
        use.example = first
    if _largest_span(call.values) > WRAPS_AT and call not in use.large_calls:
        use.large_calls = sorted([*use.large_calls, call], key=_extent, reverse=True)[:MOST_LARGE_CALLS]


def _extent(call: Call) -> tuple[int, int]:
    return _largest_span(call.values), math.prod(call.grid or ())


def _largest_span(values: tuple[Value, ...]) -> int:
    """A tensor in a small storage counts as 0, which spares nearly every one the sum."""
    largest = 0
    for value in values:
        if isinstance(value, Tensor):
            if not value.storage_bytes or value.storage_bytes > WRAPS_AT:
                largest = max(largest, value.span)
        elif isinstance(value, Group):
            largest = max(largest, _largest_span(value.items))
    return largest


def _add_timings(found: Usage, durations: dict[Call, list[float]]) -> None:
    for call, own in durations.items():
        if call in found.timings or len(found.timings) < MOST_TIMED:
            earlier = found.timings.get(call, Timing(0, 0.0))
            found.timings[call] = Timing(earlier.launches + len(own), earlier.total_us + sum(own))


def _add_data(found: Usage, use: VariantUse, launch: Launch) -> None:
    found.with_data += 1
    blobs = _blobs(launch)
    if len(found.samples) < (MOST_SAMPLES if blobs else MOST_SAMPLES_WITHOUT_BLOBS):
        found.samples.append(launch)
    if use.example is None or not use.example.data or blobs > _blobs(use.example):
        use.example = launch
    for path, data in (launch.data or {}).items():
        if data.non_finite:
            earlier = use.non_finite.setdefault(path, launch)
            only_inf_so_far = earlier.data and earlier.data[path].nans == 0
            if only_inf_so_far and data.nans != 0:
                use.non_finite[path] = launch


def _blobs(launch: Launch) -> int:
    return sum(data.blob is not None for data in (launch.data or {}).values())


def _add_times(found: Usage, times: Counter[float]) -> None:
    """Slots double in length whenever there are too many."""
    slots = Counter(found.timeline)
    for time, count in times.items():
        slots[int(time / found.slot_seconds)] += count
    while len(slots) > TIME_SLOTS:
        found.slot_seconds *= 2
        finer, slots = slots, Counter()
        for slot, count in finer.items():
            slots[slot // 2] += count
    found.timeline = dict(slots)
