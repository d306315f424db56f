"""A variant's stages in the order of compilation, parsed against one location table when first used."""

from collections.abc import Iterator
from functools import cached_property

from tpreport.errors import Malformed
from tpreport.ir import assembly, llvm, mlir
from tpreport.ir.locations import Chain, Listing, Locations
from tpreport.model import Stage, Variant
from tpreport.model.stages import Language

EXPLORER_ONLY = ("source", "ttir", "llir")  # no finding or comparison needs these


class StageText:
    """One entry of the list. Its text is unpacked once, when it is asked for."""

    def __init__(self, packed: Stage) -> None:
        self.name = packed.name
        self.title = packed.title
        self.language: Language = packed.language
        self.problem: str | None = None
        self._packed = packed

    @cached_property
    def text(self) -> str | None:
        """None if the log's copy is damaged."""
        try:
            return self._packed.text().removesuffix("\n")
        except Malformed as error:
            self.problem = f"Not shown: {error}."
            return None


class Stages:
    """A stage is parsed after all those before it, which know the call chains that it abbreviates.

    So locations get the same numbers in whatever order the stages are asked for.
    """

    def __init__(self, variant: Variant, skip: tuple[str, ...] = ()) -> None:
        self._stages = {name: StageText(packed) for name, packed in variant.packed.items() if name not in skip}
        self._unparsed = list(self._stages.values())
        self._table = Locations()
        self._listings: dict[str, Listing] = {}
        self._ops: dict[str, list[mlir.Op]] = {}
        self._latest_ptx: Listing | None = None

    def __iter__(self) -> Iterator[StageText]:
        """The stages that can be read."""
        return (stage for stage in self._stages.values() if stage.text is not None)

    def text(self, name: str) -> str:
        """Empty if the stage is absent or damaged. Parses nothing."""
        if name not in self._stages:
            return ""
        return self._stages[name].text or ""

    def listing(self, name: str) -> Listing:
        """Of a stage that can be read."""
        self._parse_through(name)
        return self._listings[name]

    def ops(self, name: str) -> list[mlir.Op]:
        """Empty unless the stage is present, in MLIR, and could be parsed."""
        self._parse_through(name)
        return self._ops.get(name, [])

    @property
    def listings(self) -> dict[str, Listing]:
        self._parse_all()
        return self._listings

    @property
    def chains(self) -> list[Chain]:
        """What each location number of any stage stands for."""
        self._parse_all()
        return self._table.chains

    @property
    def problems(self) -> list[str]:
        self._parse_all()
        return [stage.problem for stage in self._stages.values() if stage.problem]

    def _parse_all(self) -> None:
        while self._unparsed:
            self._parse_next()

    def _parse_through(self, name: str) -> None:
        while self._stages.get(name) in self._unparsed:
            self._parse_next()

    def _parse_next(self) -> None:
        stage = self._unparsed.pop(0)
        if stage.text is None:
            return
        try:
            self._listings[stage.name] = self._parse(stage, stage.text)
        except Malformed:
            stage.problem = f"{stage.title} could not be parsed, so it is shown without source lines."
            self._listings[stage.name] = _unmapped(stage.text)

    def _parse(self, stage: StageText, text: str) -> Listing:
        match stage.language:
            case "mlir":
                listing, self._ops[stage.name] = mlir.parse(text, self._table)
                return listing
            case "llir":
                return llvm.parse(text, self._table)
            case "ptx":
                self._latest_ptx = assembly.parse_ptx(text, self._table)
                return self._latest_ptx
            case "amdgcn":
                return assembly.parse_amdgcn(text, self._table)
            case "sass":
                return assembly.parse_sass(text, self._table, self._latest_ptx)
            case "text":
                return _unmapped(text)


def _unmapped(text: str) -> Listing:
    lines = text.split("\n")
    return Listing(text, lines, [0] * len(lines))
