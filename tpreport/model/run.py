"""A whole recorded run: kernels, the processes that launched them, and what could not be read."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from msgspec import Struct, field

from tpreport.model.blobs import Blob
from tpreport.model.launches import Launches
from tpreport.model.variants import Variant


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


class Ending(Struct, frozen=True):
    """How a process ended, if badly. It is filed under the kernel that the process launched last."""

    message: str
    certain: bool  # False if the log merely stops, as it also does while a program still runs
    traceback: str
    process: str
    rank: int | None
    variant: str | None
    last_launches: tuple[str, ...]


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
    endings: list[Ending] = []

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
