"""One pass over a kernel's launches: how each variant was used, and with what data."""

from collections import Counter, defaultdict
from itertools import islice

from msgspec import Struct, field

from tpreport.analysis.launch_diff import LaunchDiff, Window, call_site
from tpreport.memo import Memo
from tpreport.model import Call, Frame, Kernel, Launch, Tensor

WINDOW = 8192
MOST_SAMPLES = 40
MOST_TIMED = 200
MOST_SESSIONS = 200
TIME_SLOTS = 4096


class VariantUse(Struct):
    launches: int = 0  # trials included
    trials: int = 0
    captured: int = 0
    example: Launch | None = None  # the real launch that says most: with blobs, statistics or at least arguments
    ranks: set[int] = field(default_factory=set)
    largest: dict[str, Tensor] = {}  # tensors that span 2 GiB or more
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


class Usage(Struct):
    real: LaunchDiff = field(default_factory=LaunchDiff)
    trials: LaunchDiff = field(default_factory=LaunchDiff)
    variants: dict[str | None, VariantUse] = {}
    sessions: list[Session] = []
    samples: list[Launch] = []  # launches with tensor data
    with_data: int = 0
    timings: dict[Call, tuple[int, float]] = {}  # count and total microseconds
    stacks: dict[str, int] = {}
    timeline: dict[int, int] = {}  # launches by time slot
    slot_seconds: float = 0.001


def usage(kernel: Kernel, stacks: dict[str, tuple[Frame, ...]]) -> Usage:
    found = Usage()
    uses: dict[str | None, VariantUse] = defaultdict(VariantUse)
    sites: Memo[str | None, str] = Memo(lambda key: call_site(stacks.get(key or "", ())))
    ids: Memo[str | None, str | None] = Memo(lambda digest: digest and digest[:8])
    ids.update((variant.hash, variant.id) for variant in kernel.variants)
    launches = iter(kernel.launches)
    session, process = None, None
    ended = {ending.process for ending in kernel.endings if ending.certain}
    last: dict[str, Launch] = {}
    while batch := list(islice(launches, WINDOW)):
        windows: tuple[Window, Window] = defaultdict(list), defaultdict(list)
        for launch in batch:
            call = launch.call
            windows[call.trial][call, launch.rank].append(launch.number)
            if call.trial or session:
                session = _follow(found.sessions, session if launch.process == process else None, launch)
                process = launch.process
            if launch.gpu_us is not None and not call.trial:
                _add_timing(found, uses[call.variant], call, launch.gpu_us)
            if launch.data and not call.trial:
                _add_data(found, uses[call.variant], launch)
        for diff, window in zip((found.real, found.trials), windows):
            diff.add(window, sites, ids)
            for (call, _), numbers in window.items():
                _add_call(found, uses[call.variant], batch[numbers[0] - batch[0].number], len(numbers))
        _add_times(found, [launch.time for launch in batch if launch.time is not None])
        last |= {launch.process: launch for launch in batch if launch.process in ended} if ended else {}
    for launch in last.values():  # the launch before a fault is the one to repeat
        uses[launch.call.variant].example = launch
    found.variants = dict(uses)
    examples = [use.example for use in uses.values() if use.example and use.example.data]
    found.samples = sorted(
        {launch.number: launch for launch in found.samples + examples}.values(), key=lambda one: one.number
    )
    return found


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
    use.captured += count * call.captured
    if first.rank is not None:
        use.ranks.add(first.rank)
    if call.stack:
        found.stacks[call.stack] = found.stacks.get(call.stack, 0) + count
    if use.example is None or (use.example.call.names is None and call.names is not None):
        use.example = first
    for name, value in zip(call.names or (), call.values):
        if isinstance(value, Tensor) and (value.storage_bytes or 1 << 31) >> 31 and value.span * value.item_bytes >> 31:
            use.largest[name] = max(value, use.largest.get(name, value), key=lambda tensor: tensor.span)


def _add_timing(found: Usage, use: VariantUse, call: Call, gpu_us: float) -> None:
    use.gpu_us += gpu_us
    use.timed += 1
    if call in found.timings or len(found.timings) < MOST_TIMED:
        count, total = found.timings.get(call, (0, 0.0))
        found.timings[call] = count + 1, total + gpu_us


def _add_data(found: Usage, use: VariantUse, launch: Launch) -> None:
    found.with_data += 1
    blobs = _blobs(launch)
    if len(found.samples) < (MOST_SAMPLES if blobs else MOST_SAMPLES // 4):
        found.samples.append(launch)
    if use.example is None or not use.example.data or blobs > _blobs(use.example):
        use.example = launch
    for path, data in (launch.data or {}).items():
        if data.non_finite:
            earlier = use.non_finite.setdefault(path, launch)
            if data.nans != 0 and (earlier.data or {})[path].nans == 0:
                use.non_finite[path] = launch


def _blobs(launch: Launch) -> int:
    return sum(data.blob is not None for data in (launch.data or {}).values())


def _add_times(found: Usage, times: list[float]) -> None:
    """Slots double in length whenever there are too many."""
    slots = Counter(found.timeline)
    slots.update([int(time / found.slot_seconds) for time in times])
    while len(slots) > TIME_SLOTS:
        found.slot_seconds *= 2
        finer, slots = slots, Counter()
        for slot, count in finer.items():
            slots[slot // 2] += count
    found.timeline = dict(slots)
