"""A variant's stages, parsed against one location table."""

from tpreport.errors import MALFORMED, Malformed
from tpreport.file_names import base_name
from tpreport.ir import assembly, llvm, mlir
from tpreport.ir.locations import Listing, Locations
from tpreport.model import Source, Variant

EXPLORER_ONLY = ("source", "ttir", "llir")  # no finding or comparison needs these


class Stages:
    def __init__(self, variant: Variant, skip: tuple[str, ...] = ()) -> None:
        self.table = Locations()
        self.listings: dict[str, Listing] = {}
        self.ops: dict[str, list[mlir.Op]] = {}
        self.problems: list[str] = []
        for name, stage in variant.packed.items():
            if name in skip:
                continue
            try:
                text = stage.text().removesuffix("\n")
            except Malformed as error:
                self.problems.append(f"Not shown: {error}.")
                continue
            try:
                self.listings[name] = self._parse(name, stage.language, text)
            except MALFORMED:
                self.problems.append(f"{stage.title} could not be parsed, so it is shown without source lines.")
                self.listings[name] = _plain(text)

    def _parse(self, name: str, language: str, text: str) -> Listing:
        match language:
            case "mlir":
                listing, self.ops[name] = mlir.parse(text, self.table)
                return listing
            case "llir":
                return llvm.parse(text, self.table)
            case "ptx":
                return assembly.parse_ptx(text, self.table)
            case "amdgcn":
                return assembly.parse_amdgcn(text, self.table)
            case "sass":
                return assembly.parse_sass(text, self.table, self.listings.get("ptx"))
        return _plain(text)

    def text(self, name: str) -> str:
        return self.listings[name].text if name in self.listings else ""

    def sources(self, variant: Variant) -> list[Source]:
        """The variant's sources under the IR's file names: a warm cache names whichever copy it compiled first."""
        chains = self.table.chains[1:]
        files = list(dict.fromkeys(file for chain in chains for file, _ in chain))
        renamed = {}
        for index, definition in enumerate(variant.definitions):
            if chains and definition.file not in files and definition.file not in renamed:
                namesakes = [file for file in files if base_name(file) == base_name(definition.file)]
                if index == 0 or len(namesakes) == 1:
                    renamed[definition.file] = chains[0][-1][0] if index == 0 else namesakes[0]
        sources = (definition.as_source for definition in variant.definitions)
        return list(dict.fromkeys(Source(renamed.get(s.file, s.file), s.line, s.text) for s in sources))


def _plain(text: str) -> Listing:
    lines = text.split("\n")
    return Listing(text, lines, [0] * len(lines))
