"""The texts that a compilation passes through."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple, Self

from isal import isal_zlib
from msgspec import Struct

from tpreport.errors import Malformed

LARGEST_STAGE = 128 << 20

type Language = Literal["mlir", "llir", "ptx", "sass", "amdgcn", "text"]


class StageKind(NamedTuple):
    title: str
    language: Language


# In the order of compilation. Any other stage comes after these, as plain text.
KNOWN_STAGES = {
    "source": StageKind("Front-end IR", "mlir"),
    "ttir": StageKind("TTIR", "mlir"),
    "glir": StageKind("Gluon IR", "mlir"),
    "ttgir": StageKind("TTGIR", "mlir"),
    "llir": StageKind("LLVM IR", "llir"),
    "ptx": StageKind("PTX", "ptx"),
    "sass": StageKind("SASS", "sass"),
    "amdgcn": StageKind("AMDGCN", "amdgcn"),
}


def stage_title(name: str) -> str:
    return KNOWN_STAGES[name].title if name in KNOWN_STAGES else name


class Stage(Struct, frozen=True):
    """Its text stays compressed until it is asked for. `text` is the only way to it, so no reader can skip a filter."""

    name: str
    _deflated: bytes
    _filter: Callable[[str], str] | None = None

    @classmethod
    def of(cls, name: str, text: str) -> Self:
        return cls(name, isal_zlib.compress(text.encode(errors="replace"), 1))

    @property
    def title(self) -> str:
        return stage_title(self.name)

    @property
    def language(self) -> Language:
        return KNOWN_STAGES[self.name].language if self.name in KNOWN_STAGES else "text"

    def text(self) -> str:
        """Raises Malformed if the log's copy is damaged."""
        inflater = isal_zlib.decompressobj()
        try:
            data = inflater.decompress(self._deflated, LARGEST_STAGE)
        except isal_zlib.error as error:  # type: ignore[misc]  # its stub calls the class an instance
            raise Malformed(f"the {self.name} stage is corrupt") from error
        if not inflater.eof:
            raise Malformed(f"the {self.name} stage is cut off or over the limit of {LARGEST_STAGE >> 20} MiB")
        text = data.decode(errors="replace")
        return self._filter(text) if self._filter else text

    def filtered(self, text_filter: Callable[[str], str]) -> "Stage":
        return Stage(self.name, self._deflated, text_filter)

    def recorded_alike(self, other: "Stage") -> bool:
        """A quick way to know that two texts are equal. Equal texts may still be recorded differently."""
        return self._deflated == other._deflated


def in_order(stages: Iterable[Stage]) -> dict[str, Stage]:
    """By name, in the order of compilation."""
    by_name = {stage.name: stage for stage in stages}
    known = [name for name in KNOWN_STAGES if name in by_name]
    others = sorted(by_name.keys() - KNOWN_STAGES.keys())
    return {name: by_name[name] for name in known + others}
