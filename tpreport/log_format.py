"""The records of a log, for the recorder that writes them and the reader that decodes them.

docs/formats.md describes them. The recorder may use only the standard library, so objects are TypedDicts and arrays
are NamedTuples: `json` writes both as they are, and msgspec validates both.
"""

import re
from typing import Any, Literal, NamedTuple, NotRequired, Required, TypedDict

FORMAT = 2


class Frame(NamedTuple):
    file: str
    line: int
    function: str
    code: str


class Value(TypedDict, total=False):
    """A constant. Each field names the kinds that have it."""

    kind: Required[Literal["scalar", "group", "symbol", "function", "opaque"]]
    type: str  # scalar, group, opaque
    text: str  # scalar, opaque
    items: list["Value"]  # group
    fields: tuple[str, ...] | None  # group
    module: str  # group, symbol
    name: str  # symbol, function
    index: int | None  # function: its place among the variant's definitions


type DefinitionKind = Literal["jit", "gluon", "constexpr", "builtin", "aggregate", "plain"]


class Definition(TypedDict, total=False):
    """A function or class that the compiler reached."""

    name: Required[str]
    file: Required[str]
    line: Required[int]
    source: Required[str]
    decorators: str
    kind: DefinitionKind
    noinline: bool
    unspecialized: list[str]
    unaligned: list[str]
    scope: dict[str, Value] | None


class Place(NamedTuple):
    file: str
    line: int


class Failure(TypedDict):
    stage: str
    type: str
    message: str
    traceback: NotRequired[str]
    diagnostics: NotRequired[str]
    source_line: NotRequired[Place | None]
    time: NotRequired[float | None]  # seconds since the epoch
    test: NotRequired[str | None]


class StageTime(NamedTuple):
    stage: str
    micros: int


class Times(TypedDict, total=False):
    """In microseconds, under the names that Triton's compilation listener uses."""

    ir_initialization: int
    lowering_stages: list[StageTime]


class Trial(TypedDict, total=False):
    config: Required[dict[str, str]]
    variant: str | None
    ms: float | None
    failed: bool


class TensorData(TypedDict, total=False):
    """A tensor's contents before a launch."""

    min: float | None
    max: float | None
    mean: float | None
    std: float | None
    nans: int | None
    infs: int | None
    non_finite: bool
    blob: str | None
    blob_extent: Literal["view", "storage"] | None  # what the blob holds; early versions did not say


# A form says what kind of thing an argument is, and so which of a launch's numbers belong to it.
NUMBER_FORMS = ("int", "float")  # each takes one number; a float is written as a string
GRID_NUMBERS = 3


class TensorPlacement(NamedTuple):
    """The numbers that follow a tensor's shape and strides."""

    offset: int
    storage_bytes: int
    storage: int  # tensors of one launch with the same number share memory
    misalignment: int  # the storage's address modulo 16


class TensorForm(NamedTuple):
    """Takes the shape, the strides and a TensorPlacement."""

    kind: Literal["tensor"]
    dtype: str
    item_bytes: int
    rank: int
    device: str


class GroupForm(NamedTuple):
    """Takes no number. The next `size` forms are its items."""

    kind: Literal["group"]
    type: str
    module: str
    size: int
    fields: tuple[str, ...] | None


class ConstantForm(NamedTuple):
    """Takes no number."""

    kind: Literal["constant"]
    value: Value


FORMS = {"tensor": TensorForm, "group": GroupForm, "constant": ConstantForm}


class Launch(NamedTuple):
    """With only an id and a time, it repeats the launch that brought the id, or runs the sequence of that id.

    The recorder formats these arrays itself, because it writes one for every launch.
    """

    id: int
    micros: int  # since the segment's start
    call: int | None = None
    numbers: list[int | str] | None = None  # the grid, then what each form takes


class LaunchKey(NamedTuple):
    """Names one launch within its segment."""

    id: int
    micros: int


class Header(TypedDict, total=False):
    """Starts a segment. Ids mean something only within their segment."""

    tpreport: Required[int]  # the format
    id: Required[str]
    pid: int | None
    rank: int | None
    gpu: str | None
    start: float | None
    segment: int  # its number within the process
    segment_micros: int  # its start, since `start`
    # Past the log's budget, a segment is a file of its own that will be deleted, or the summary of those up to it.
    part: Literal["recent", "summary"]
    run: str | None
    command: str | None  # a digest, which is the same when the same command is run again
    run_start: float | None
    dry: bool
    versions: dict[str, str]
    host: str | None
    home: str | None
    user: str | None
    cwd: str | None


class VariantRecord(TypedDict, total=False):
    """What is known of a compilation so far. Records of one hash are merged."""

    type: Required[Literal["variant"]]
    hash: Required[str]
    name: Required[str]
    metadata: dict[str, Any]
    environment: dict[str, str]
    parameters: list[str]
    signature: dict[str, Any]
    constants: dict[str, Value]  # by path
    attributes: dict[str, list[tuple[str, int]]]  # by path
    definitions: list[Definition]
    files: tuple[str, ...]
    times: Times | None
    cache_hit: bool | None
    compile_id: str | None
    stack: list[Frame]
    trial: bool
    error: Failure | None
    registers: int | None
    local_bytes: int | None


class StageRecord(TypedDict):
    type: Literal["stage"]
    hash: str
    name: str
    text: bytes  # zlib; base64 in the file


class StackRecord(TypedDict):
    """Format 1 wrote each stack whole."""

    type: Literal["stack"]
    id: int
    frames: list[Frame]  # outermost first


class FramesRecord(TypedDict):
    """A branch of the tree of stacks. Each frame is called by the one before, and has the id after that one's."""

    type: Literal["frames"]
    id: int  # of the first
    caller: int  # of the first; 0 for none
    frames: list[Frame | int]  # a number is the id of an earlier frame at the same line


class CallRecord(TypedDict):
    """What launches that differ only in their numbers have in common."""

    type: Literal["call"]
    id: int
    variant: str
    name: str
    names: tuple[str, ...]
    stack: int
    stream: NotRequired[int | None]
    trial: NotRequired[bool]
    captured: NotRequired[bool]  # into a CUDA graph whose replays were not seen
    replayed: NotRequired[bool]
    test: NotRequired[str | None]
    forms: list[str | tuple[Any, ...]]  # each is one of NUMBER_FORMS, or an array that starts with its key in FORMS


class SequenceRecord(TypedDict):
    """The launches of a compiled graph's call, or of a CUDA graph's replay. It is not itself a run of them."""

    type: Literal["sequence"]
    id: int
    launches: list[tuple[int, list[int | str]]]  # the call and the numbers of each


class MovedRecord(TypedDict):
    """An earlier sequence, called from another place: its launches with their outer frames replaced."""

    type: Literal["moved"]
    id: int
    sequence: int
    old_stack: int
    new_stack: int


class CutRecord(TypedDict):
    """A run of a sequence made only its first launches."""

    type: Literal["cut"]
    launch: LaunchKey
    made: int


class ThinnedRecord(TypedDict):
    """In a summary: the launches of which only the number is kept."""

    type: Literal["thinned"]
    launches: list[tuple[int, int]]  # the id of an example, and how many more there were of its variant


class DataRecord(TypedDict):
    type: Literal["data"]
    launch: LaunchKey
    tensors: NotRequired[dict[str, TensorData]]
    gpu_us: NotRequired[float | None]


class TuningRecord(TypedDict):
    type: Literal["tuning"]
    name: str
    key: str
    trials: list[Trial]
    winner: NotRequired[int | None]
    cached: NotRequired[bool]


class FaultRecord(TypedDict):
    """The first fault that the GPU reported to the process."""

    type: Literal["fault"]
    error: str  # one that `fault_line` accepts
    traceback: NotRequired[str]
    time: NotRequired[float | None]  # seconds since the epoch
    test: NotRequired[str | None]
    variant: NotRequired[str | None]  # whose blocking launch raised it
    elsewhere: NotRequired[bool]  # launches were blocking, and something else raised it


# The errors that running code causes, in the drivers' words. Others, such as a lack of memory, are no kernel's fault.
_FAULT = (
    r"(?i)\b(cuda|hip).{0,80}(illegal memory access|illegal instruction|misaligned address|device-side assert trig"
    r"|unspecified launch failure|hardware stack error|invalid program counter|launch timed out"
    r"|not supported on global/shared address space)"
)
_LONGEST_FAULT = 2000


def fault_line(message: str) -> str | None:
    """The first line of an error's message, if it tells of a GPU fault."""
    line = message[:_LONGEST_FAULT].partition("\n")[0]
    return line if re.search(_FAULT, line) else None


class ExitRecord(TypedDict):
    type: Literal["exit"]
    error: NotRequired[str | None]  # early versions wrote any uncaught exception here, and no FaultRecord
    traceback: NotRequired[str]


class EndRecord(TypedDict):
    """Added to a process's log by another process of the run."""

    type: Literal["end"]
    status: NotRequired[int]  # as its parent saw it; negative for a signal
    sent: NotRequired[int]  # the signal by which it was told to end


class StatusRecord(TypedDict):
    type: Literal["status"]
    run: str
    status: int  # negative for a signal
    pid: NotRequired[int | None]  # of the process that `run` started


class NoteRecord(TypedDict):
    type: Literal["note"]
    text: str


type Record = (
    VariantRecord
    | StageRecord
    | StackRecord
    | FramesRecord
    | CallRecord
    | SequenceRecord
    | MovedRecord
    | CutRecord
    | ThinnedRecord
    | DataRecord
    | TuningRecord
    | FaultRecord
    | ExitRecord
    | EndRecord
    | StatusRecord
    | NoteRecord
)

RECORDS = {
    "variant": VariantRecord,
    "stage": StageRecord,
    "stack": StackRecord,
    "frames": FramesRecord,
    "call": CallRecord,
    "sequence": SequenceRecord,
    "moved": MovedRecord,
    "cut": CutRecord,
    "thinned": ThinnedRecord,
    "data": DataRecord,
    "tuning": TuningRecord,
    "fault": FaultRecord,
    "exit": ExitRecord,
    "end": EndRecord,
    "status": StatusRecord,
    "note": NoteRecord,
}
