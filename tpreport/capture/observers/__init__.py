"""Measurements of launches. A new one is a file with an `Observer`, and a line in `OBSERVERS`."""

import importlib
from collections.abc import Callable
from typing import Any, NamedTuple

from tpreport.capture.journal import Journal, is_capturing
from tpreport.capture.observers.protocol import ObservedLaunch, Observer
from tpreport.capture.settings import Settings


class Entry(NamedTuple):
    """Names a class rather than holding it: its module imports torch, which the program may not want."""

    module: str
    name: str
    is_wanted: Callable[[Settings], bool]


# In the order in which they see a launch.
OBSERVERS = [
    Entry(f"{__name__}.blobs", "Blobs", lambda settings: settings.blobs),
    Entry(f"{__name__}.statistics", "Statistics", lambda settings: settings.statistics or settings.blobs),
    Entry(f"{__name__}.timing", "Timing", lambda settings: settings.timing and not settings.target),
]


class Observers:
    """Those that the settings ask for."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.chosen: list[Observer] = [
            getattr(importlib.import_module(entry.module), entry.name)(journal)
            for entry in OBSERVERS
            if entry.is_wanted(journal.settings)
        ]
        self.bracketing = [observer for observer in self.chosen if observer.brackets]
        self._others = [observer for observer in self.chosen if not observer.brackets]
        journal.before_segment.append(self.flush)

    def recorded(self, launch: ObservedLaunch) -> None:
        """The launch is in the log, and this thread is about to make it."""
        for observer in self._others:
            observer.before(launch)
        if self.bracketing:
            self.journal.thread.next_launch = launch

    def around(self, call: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        """Make the driver's call."""
        thread = self.journal.thread
        launch, thread.next_launch = thread.next_launch, None
        if launch is None:
            return call(*args)
        with self.journal.lock:
            started = [observer for observer in self.bracketing if self._notify(observer, observer.before, launch)]
        result = call(*args)
        for observer in reversed(started):
            self._notify(observer, observer.after, launch)
        return result

    def flush(self) -> None:
        if not self.chosen or self.journal.thread.trial or is_capturing():
            return
        for observer in self.chosen:
            self._notify(observer, observer.flush)

    def _notify(self, observer: Observer, method: Callable[..., None], *args: ObservedLaunch) -> bool:
        """Whether it went well."""
        try:
            method(*args)
        except Exception as error:
            self.journal.trouble(observer.subject[0].upper() + observer.subject[1:], error)
            return False
        return True
