"""Spreads work over forked processes, which inherit the model rather than receive a pickled copy."""

import gc
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

from tpreport.errors import TpreportError

T = TypeVar("T")
R = TypeVar("R")

_work: Callable[[Any], Any]


def cores() -> int:
    """How many processes to use: TPREPORT_JOBS, or every core that this process may run on."""
    if not hasattr(os, "fork"):
        return 1
    jobs = os.environ.get("TPREPORT_JOBS", "")
    if jobs.isdecimal() and int(jobs):
        return int(jobs)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def collect_rarely() -> None:
    """For processes of our own. The model is many small objects, and collecting often only rescans them."""
    gc.set_threshold(200_000)


def stream(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`work` of each item, in order. Items are pickled, and only those in flight are held."""
    items = iter(items)
    head = list(islice(items, min(cores(), 16)))
    workers = len(head)
    if workers < 2:
        yield from map(work, chain(head, items))
        return

    import multiprocessing
    from concurrent.futures import Future
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker, (work,))
    flying: deque[Future[R]] = deque()
    try:
        for item in chain((head.pop(0) for _ in range(workers)), items):
            flying.append(pool.submit(_run, item))
            if len(flying) > workers + 3:
                yield flying.popleft().result()
        while flying:
            yield flying.popleft().result()
    except BrokenProcessPool as error:
        raise TpreportError("A worker process was killed, perhaps for lack of memory. Try TPREPORT_JOBS=1.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def spread(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """`work` of each item, in order, for items that are already in memory."""
    step = max(1, len(items) // (cores() * 12))
    for results in stream(
        lambda start: [work(item) for item in items[start : start + step]], range(0, len(items), step)
    ):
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
