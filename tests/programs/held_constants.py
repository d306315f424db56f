"""Kernels with enums, dataclasses and other holders for constants. No kernel reads what starts with `hidden`."""

import contextlib
import dataclasses
import enum
import types
from typing import NamedTuple

import triton
import triton.language as tl

HIDDEN = "hidden" + "-token"  # in two parts, as a log holds the source line of each call site


class Pointer:
    dtype = tl.float32

    def __init__(self):
        self.token = HIDDEN

    def data_ptr(self):
        return 1024


class Mode(enum.Enum):
    UP = 1
    DOWN = 2


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2


class Access(enum.Flag):
    READ = 1
    WRITE = 2
    RUN = 4


class Rounding(enum.StrEnum):
    NEAREST = "rtne"
    OTHER = HIDDEN


class Stage(enum.Enum):
    TEST = "eight"
    LIVE = HIDDEN


@dataclasses.dataclass(frozen=True)
class Tile:
    size: int
    scale: float = 0.5
    token: str = HIDDEN

    @property
    def double(self):
        return 2 * self.size


class Job(NamedTuple):
    size: int
    act: str
    token: str


class View(NamedTuple):
    base: object
    act: str
    token: str


class Settings:
    SIZE = 32
    TOKEN = "hidden-in-source"


UP = tl.constexpr(Mode.UP)
WRITE = tl.constexpr(Access.WRITE)
GLOBAL_TILE = tl.constexpr(Tile(16))
GLOBAL_JOB = tl.constexpr(Job(16, "relu", HIDDEN))
CONFIG = {"block": 128, "sizes": {"small": 16, "large": 64, "block": HIDDEN}, "small": HIDDEN, HIDDEN: 1}
NAMES = ["first", HIDDEN]
OPTIONS = types.SimpleNamespace(size=8, token=HIDDEN)


@triton.jit
def by_member(x, M: tl.constexpr):
    if M == UP:
        tl.store(x, 1.0)
    else:
        tl.store(x, 2.0)


@triton.jit
def by_name(x, L: tl.constexpr, S: tl.constexpr):
    if L.name == "HIGH":
        tl.store(x, L + 1.0)
    if S.name == "LIVE":
        tl.store(x + 1, 1.0)


@triton.jit
def by_flags(x, A: tl.constexpr):
    if (A & WRITE) == WRITE:
        tl.store(x, 1.0)


@triton.jit
def by_string_enum(x, R: tl.constexpr):
    if R == "rtne":
        tl.store(x, 1.0)


@triton.jit
def by_enum_class(x, M: tl.constexpr):
    if M == Mode.UP:  # Triton forbids this global
        tl.store(x, 1.0)


@triton.jit
def fill(x, T: tl.constexpr):
    tl.store(x + tl.arange(0, T.size), 1.0)


@triton.jit
def by_dataclass(x, T: tl.constexpr):
    SAME: tl.constexpr = T
    fill(x, SAME)
    tl.store(x, T.scale)


@triton.jit
def by_property(x, T: tl.constexpr):
    fill(x, T)
    tl.store(x + tl.arange(0, T.double), 2.0)


@triton.jit
def by_named_tuple(x, J: tl.constexpr):
    if J.act == "relu":
        fill(x, T=J)


@triton.jit
def by_steps(x, STEPS: tl.constexpr):
    for index in tl.static_range(2):
        if STEPS[index] == "store":
            tl.store(x + index, 1.0)


@triton.jit
def store_one(view):
    if view.act == "relu":
        tl.store(view.base, 1.0)


@triton.jit
def by_view(view):
    store_one(view)


@triton.jit
def by_globals(x):
    fill(x, GLOBAL_TILE)
    fill(x + 16, GLOBAL_JOB)


def launch_compile_time_helpers(x):
    closed_over = {"size": 4, "token": HIDDEN}

    @triton.constexpr_function
    def pick(table, key):
        return table[key]

    @triton.constexpr_function
    def total(key):
        sizes = CONFIG["sizes"]
        size = CONFIG["block"] + sizes.get("absent", 1) + pick(sizes, key) + sizes.get("large")
        return size + Settings.SIZE + OPTIONS.size + closed_over["size"] + len(NAMES[0]) + ("small" in CONFIG)

    @triton.constexpr_function
    def measure(stage, level):
        return len(stage.value) + level.value + (stage is Stage.TEST)

    @triton.constexpr_function
    def count():
        return len(CONFIG)

    @triton.constexpr_function
    def computed(key):
        return CONFIG[key.lower()]

    @triton.jit
    def by_lookups(x, KEY: tl.constexpr):
        tl.store(x, total(KEY))

    @triton.jit
    def by_value(x, S: tl.constexpr, L: tl.constexpr):
        tl.store(x, measure(S, L))

    @triton.jit
    def by_whole_dict(x):
        tl.store(x, count())

    @triton.jit
    def by_computed_key(x):
        tl.store(x, computed("BLOCK"))

    by_lookups[(1,)](x, "small")
    by_value[(1,)](x, Stage.TEST, Level.HIGH)
    by_whole_dict[(1,)](x)
    by_computed_key[(1,)](x)


@triton.jit
def no_parameters():
    tl.arange(0, 100)


@triton.jit
def crowded(x):
    tl.store(x, 1.0)


if __name__ == "__main__":
    import torch

    x = torch.zeros(1024)
    for mode in Mode:
        by_member[(1,)](x, mode)
    by_name[(1,)](x, Level.HIGH, Stage.LIVE)
    by_flags[(1,)](x, Access.READ | Access.WRITE)
    by_string_enum[(1,)](Pointer(), Rounding.NEAREST)
    for size in (64, 128):
        by_dataclass[(1,)](x, Tile(size))
    by_property[(1,)](x, Tile(32))
    by_named_tuple[(1,)](x, Job(64, "relu", HIDDEN))
    by_view[(1,)](View(x, tl.constexpr("relu"), tl.constexpr(HIDDEN)))
    by_steps[(1,)](x, ("skip", "store", HIDDEN))
    by_globals[(1,)](x)
    if hasattr(triton, "constexpr_function"):
        launch_compile_time_helpers(x)
    with contextlib.suppress(triton.CompilationError):
        by_enum_class[(1,)](x, Mode.UP)
    with contextlib.suppress(triton.CompilationError):
        no_parameters[(1,)]()
    with contextlib.suppress(triton.OutOfResources):
        crowded[(1,)](x, num_warps=64)
