"""A whole recorded run: kernels, the processes that launched them, and what could not be read."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Literal

from msgspec import Struct, field

from tpreport.model.blobs import Blob
from tpreport.model.launches import Launches
from tpreport.model.variants import Variant

SHELL_SIGNAL_BASE = 128  # a shell's status for a command that a signal ended is this plus the signal


class Frame(Struct, frozen=True, array_like=True):
    file: str
    line: int
    name: str
    code: str
    library: bool = False


class Process(Struct):
    id: str
    pid: int | None = None
    rank: int | None = None
    start: float | None = None
    versions: dict[str, str] = {}
    gpu: str | None = None
    dry: bool = False  # compiled for a target without running
    run: str | None = None  # the `tpreport run` that it belongs to
    command: str | None = None  # a digest, which is the same when the same command is run again
    run_start: float | None = None
    user: str | None = None
    host: str | None = None
    home: str | None = None
    cwd: str | None = None


# A process is `stopped` by another of its run, and `terminated` from outside. One that `left` skipped its clean-up.
type EndingKind = Literal["exited", "stopped", "left", "terminated", "crashed", "unknown"]


class Ending(Struct, frozen=True):
    """How a process ended."""

    kind: EndingKind
    process: str  # empty for a command that has no log of its own
    pid: int | None
    rank: int | None
    status: int | None  # negative for a signal

    @property
    def signal(self) -> int | None:
        if self.status is None:
            return None
        if self.status < 0:
            return -self.status
        return self.status - SHELL_SIGNAL_BASE if self.kind == "crashed" else None


class GpuFault(Struct, frozen=True):
    """The first fault that the GPU reported to a process."""

    error: str
    traceback: str
    process: str
    rank: int | None
    test: str | None
    launches: int = 0  # how many could be the cause
    variant: str | None = None  # whose launch is proven to be the cause
    elsewhere: bool = False  # launches were blocking, and something else raised it


class Suspect(Struct, frozen=True):
    """A kernel's launches that could be the cause of a process's GPU fault."""

    process: str
    first: int  # the number of the first; the others follow it
    count: int
    latest: float  # the time of the last
    proof: GpuFault | None = None  # the fault, if the last is proven to be its cause

    @property
    def last(self) -> int:
        return self.first + self.count - 1


class Trial(Struct, frozen=True):
    config: dict[str, str]
    variant: str | None = None
    ms: float | None = None
    failed: bool = False


class Tuning(Struct, frozen=True):
    """One autotuning of one key."""

    name: str
    key: str
    trials: tuple[Trial, ...]
    winner: int | None = None
    rank: int | None = None
    cached: bool = False


class Kernel(Struct):
    name: str
    slug: str  # unique, and safe as a file name
    variants: list[Variant] = []
    launches: Launches = field(default_factory=Launches)
    tunings: list[Tuning] = []
    endings: list[Suspect] = []  # its part in the faults that ended processes

    @property
    def page(self) -> str:
        return f"kernels/{self.slug}.html"

    def matches(self, glob: str) -> bool:
        return glob in (self.name, self.slug) or fnmatchcase(self.name, glob)

    def script_name(self, variant: Variant) -> str:
        stem = self.slug.rpartition("-")[0]
        return f"{stem}-{variant.id}.py"


class Problem(Struct, frozen=True):
    file: str
    line: int | None
    reason: str

    def __str__(self) -> str:
        where = f"{self.file}:{self.line}" if self.line else self.file
        return f"{where}: {self.reason}"


class Run(Struct):
    kernels: list[Kernel] = []
    processes: list[Process] = []
    endings: list[Ending] = []  # those worth telling
    faults: list[GpuFault] = []  # those that are not proven to be one kernel's
    stacks: dict[str, tuple[Frame, ...]] = {}  # outermost frame first
    blobs: dict[str, Blob] = {}
    notes: list[str] = []
    problems: list[Problem] = []  # the first of the skipped records
    skipped_records: int = 0
    unknown_types: set[str] = set()  # of records that were passed over
    scrubbed: bool = False  # user names, host names and private folders are gone
    extra_sources: dict[str, str] = {}  # whole files that the user supplied, by the name that the IR knows

    @property
    def warnings(self) -> list[str]:
        """For the terminal only: such records leave the report as it would be without them."""
        if not self.unknown_types:
            return []
        kinds = ", ".join(repr(kind[:40]) for kind in sorted(self.unknown_types)[:10])
        return [f"Records of unknown types were ignored: {kinds}."]

    def narrow(self, globs: Iterable[str]) -> None:
        """Keep the kernels that a glob, a name or a slug picks; all of them if none is given."""
        if globs := list(globs):
            self.kernels = [kernel for kernel in self.kernels if any(map(kernel.matches, globs))]
