"""Spreads work over forked processes, which inherit the model rather than receive a pickled copy.

A fork copies only the thread that calls it, so a lock that another thread holds stays locked in the child for ever.
A process with threads therefore never forks: it works alone, or hands the whole job to a fresh interpreter.
"""

import gc
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from tpreport.errors import TpreportError

MOST_WORKERS = 16
CHUNKS_PER_CORE = 12  # enough that a slow chunk does not leave the other cores idle at the end
WORKER_KILLED = "A worker process was killed, perhaps for lack of memory. Try TPREPORT_JOBS=1."

_work: Callable[[Any], Any]  # in a worker: what it does with each item


def cores() -> int:
    """How many to use: TPREPORT_JOBS, or every core that this process may run on."""
    jobs = os.environ.get("TPREPORT_JOBS", "")
    if jobs.isdecimal() and int(jobs):
        return int(jobs)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _has_threads() -> bool:
    """Linux also lists those that libraries such as torch start without Python."""
    if os.path.isdir("/proc/self/task"):
        return len(os.listdir("/proc/self/task")) > 1
    return threading.active_count() > 1


def _forkable_cores() -> int:
    if not hasattr(os, "fork") or _has_threads():
        return 1
    return min(cores(), MOST_WORKERS)


def where_forking_is_safe[*Arguments, R](job: Callable[[*Arguments], R], *arguments: *Arguments) -> R:
    """Runs a job that uses `stream` or `spread` on all cores, whatever threads its caller has."""
    if hasattr(os, "fork") and cores() > 1 and _has_threads():
        from tpreport.fresh_process import call_in_fresh_process

        return call_in_fresh_process(job, *arguments)
    return job(*arguments)


def collect_rarely() -> None:
    """For processes of our own. The model is many small objects, and collecting often only rescans them."""
    gc.set_threshold(200_000)


def unwind_on_signals() -> None:
    """For processes of our own. Exiting runs every `finally`, so Ctrl-C or a kill leaves no scratch files behind."""
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _exit_by_signal)


def _exit_by_signal(number: int, frame: object) -> None:
    raise SystemExit(128 + number)


def stream[T, R](work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`work` of each item, in order. Items are pickled, and only those in flight are held."""
    rest = iter(items)
    head = deque(islice(rest, _forkable_cores()))
    workers = len(head)
    every_item = chain((head.popleft() for _ in range(workers)), rest)
    if workers < 2:
        yield from map(work, every_item)
        return

    import multiprocessing
    from concurrent.futures import Future
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # With "fork", the pool starts all its workers before its own threads.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker, (work,))
    flying: deque[Future[R]] = deque()
    try:
        for item in every_item:
            flying.append(pool.submit(_run, item))
            if len(flying) > workers + 3:
                yield flying.popleft().result()
        while flying:
            yield flying.popleft().result()
    except BrokenProcessPool as error:
        raise TpreportError(WORKER_KILLED) from error
    finally:
        pool.shutdown(cancel_futures=True)


def spread[T, R](work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """`work` of each item, in order, for items that are already in memory."""
    chunk = max(1, len(items) // (cores() * CHUNKS_PER_CORE))

    def work_on_chunk(start: int) -> list[R]:
        return [work(item) for item in items[start : start + chunk]]

    for results in stream(work_on_chunk, range(0, len(items), chunk)):
        yield from results


def _start_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    collect_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent winds down
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(item: Any) -> Any:
    return _work(item)
