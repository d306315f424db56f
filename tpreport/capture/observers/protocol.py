"""What an observer is, and what it is told of a launch."""

from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from tpreport.capture import arguments
from tpreport.log_format import LaunchKey, TensorData


@dataclass(slots=True)
class ObservedLaunch:
    """Never an autotune trial, nor a launch that is captured into a CUDA graph."""

    key: LaunchKey
    variant: str
    stream: int
    names: tuple[str, ...]
    values: tuple[Any, ...]
    is_new: bool  # the first from its call site with such arguments
    blobs: dict[str, TensorData] | None = None  # by path, if an earlier observer tried to save the tensors
    _tensors: dict[str, Any] | None = None

    def tensors(self) -> dict[str, Any]:
        """By path."""
        if self._tensors is None:
            self._tensors = arguments.tensors(zip(self.names, self.values))
        return self._tensors


class Observer(Protocol):
    """Measures something about launches. It is made with the process's `Journal`, and writes `data` records to it."""

    subject: ClassVar[str]  # for messages, as it would stand within a sentence
    # If set, `before` and `after` run right around the driver's call. Otherwise `before` runs as the launch is
    # recorded, which needs no hook in the driver, and `after` is not called.
    brackets: ClassVar[bool] = False

    def before(self, launch: ObservedLaunch) -> None:
        """The kernel is about to be queued. Runs under the journal's lock."""

    def after(self, launch: ObservedLaunch) -> None:
        """The kernel is queued, and may not have run yet."""

    def flush(self) -> None:
        """Write what is held back: the segment or the recording ends. Runs under the journal's lock."""
