"""One compilation of a kernel."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from msgspec import Struct, field, structs

from tpreport.model.stages import Stage
from tpreport.model.values import Value

# Early logs have the exception's class in place of the first.
_INTERRUPTIONS = ("interrupted", "KeyboardInterrupt", "SystemExit")
_WHILE_HANDLING = "\nDuring handling of the above exception, another exception occurred:\n\n"


class Place(NamedTuple):
    """A line of Python."""

    file: str
    line: int


class Source(Struct, frozen=True):
    """Consecutive lines of a Python file."""

    file: str
    line: int
    text: str


class Definition(Struct, frozen=True):
    """A function or class that the compiler reached."""

    name: str
    file: str
    line: int  # of the `def`
    source: str  # from the `def` on, dedented
    decorators: str = ""
    kind: Literal["jit", "gluon", "constexpr", "builtin", "aggregate", "plain"] = "jit"
    noinline: bool = False
    unspecialized: tuple[str, ...] = ()
    unaligned: tuple[str, ...] = ()
    scope: dict[str, Value] | None = None  # what each outside name meant; None if the log does not say

    @property
    def as_source(self) -> Source:
        return Source(self.file, self.line - self.decorators.count("\n"), self.decorators + self.source)


class Parameter(Struct, frozen=True):
    """What the compiler was told about one parameter."""

    name: str
    type: str  # Triton's spelling: `*fp16`, `i32`, `constexpr`; or `tuple`, or `?`
    value: Value | None = None
    attributes: tuple[tuple[str, int], ...] = ()
    items: tuple["Parameter", ...] = ()


def by_path(
    parameters: tuple[Parameter, ...], path: tuple[int, ...] = ()
) -> Iterator[tuple[tuple[int, ...], Parameter]]:
    """Every parameter and part of one, under the tuple of positions that Triton knows it by."""
    for at, parameter in enumerate(parameters):
        yield (*path, at), parameter
        yield from by_path(parameter.items, (*path, at))


class Failure(Struct, frozen=True):
    stage: str  # `frontend`, an IR stage, or `load`
    type: str  # the exception's class, or else `crash`, `interrupted` or `NoAllocator`
    message: str
    traceback: str = ""
    diagnostics: str = ""  # what the compiler printed
    source_line: Place | None = None
    time: float | None = None  # seconds since the epoch
    test: str | None = None  # the one that was running
    process: str | None = None

    def __post_init__(self) -> None:
        """Early logs also hold the exception that the program was handling, which may be anything."""
        structs.force_setattr(self, "traceback", self.traceback.rpartition(_WHILE_HANDLING)[2])

    @property
    def interrupted(self) -> bool:
        """Something outside the compiler stopped it, so nothing is known to be wrong with the variant."""
        return self.type in _INTERRUPTIONS

    @property
    def lacks_allocator(self) -> bool:
        """The variant compiled and loaded, but a launch found no allocator for its scratch memory."""
        return self.type == "NoAllocator"


class Variant(Struct, kw_only=True):
    hash: str
    name: str
    id: str = ""  # for links and file names: the start of the hash, unless another variant has taken that
    target: str | None = None
    metadata: dict[str, Any] = {}
    environment: dict[str, str] = {}
    parameters: tuple[Parameter, ...] = ()
    definitions: tuple[Definition, ...] = ()  # the kernel first
    packed: dict[str, Stage] = {}  # the stages by name, in the order of compilation
    files: tuple[str, ...] = ()  # the Python files that the IR names
    times: dict[str, float] = {}  # milliseconds by stage, of a compilation that missed the cache
    compilations: int = 0
    cache_hits: int = 0
    compile_id: str | None = None  # Inductor's frame/compile id
    stack: str | None = None
    trial: bool = False  # only an autotuner ever asked for it
    dry: bool = False  # compiled without a GPU, so its launches did not run
    error: Failure | None = None
    registers: int | None = None
    local_bytes: int | None = None
    ranks: set[int] = field(default_factory=set)

    def stage(self, name: str) -> str:
        """The text of one IR stage. Raises Malformed if the log's copy is damaged."""
        return self.packed[name].text()

    def number(self, key: str) -> int | None:
        """A whole number from the compiler's metadata."""
        value = self.metadata.get(key)
        return value if type(value) is int and 0 <= value < 1 << 63 else None

    @property
    def compile_ms(self) -> float | None:
        return sum(self.times.values()) if self.times else None

    @property
    def leaves(self) -> list[Parameter]:
        return [parameter for _, parameter in by_path(self.parameters) if parameter.type != "tuple"]


def short_id(digest: str) -> str:
    """What a variant is called unless another hash starts alike. Where the variant is at hand, use its `id`."""
    return digest[:8]
