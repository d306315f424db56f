"""Decides what is measured about a real launch: tensor statistics, blobs and GPU time."""

from collections.abc import Iterable
from typing import Any

import torch

from tpreport.capture import arguments
from tpreport.capture.blobs import Blobs
from tpreport.capture.journal import Journal, is_capturing
from tpreport.capture.statistics import Statistics
from tpreport.capture.timing import Timing


class LaunchData:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.statistics, self.timing, self.blobs = Statistics(journal), Timing(journal), Blobs(journal)
        journal.before_segment.append(self.flush)

    def observe(
        self, variant: str, launch: tuple[int, int], stream: int, named: Iterable[tuple[str, Any]], is_new: bool
    ) -> None:
        settings = self.journal.settings
        if settings.statistics or settings.blobs:
            tensors = arguments.tensors(named)
            save = settings.blobs and self.blobs.is_due(variant, tensors)
            if save or settings.statistics:
                # The program's own dispatch and function modes must not see the recorder's operations.
                with torch._C._DisableTorchDispatch(), torch._C.DisableTorchFunction():
                    blobs = {path: self.blobs.save(tensor) for path, tensor in tensors.items()} if save else {}
                    self.statistics.add(launch, stream, tensors, blobs, urgent=is_new or save)
        if settings.timing and not settings.target:
            self.journal.thread.timed = launch, stream

    def flush(self) -> None:
        if self.journal.thread.trial or is_capturing():
            return
        with self.journal.guard("Tensor statistics"), torch._C._DisableTorchDispatch(), torch._C.DisableTorchFunction():
            self.statistics.flush()
        with self.journal.guard("GPU time"):
            self.timing.collect()
