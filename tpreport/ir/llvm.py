"""Locations in LLVM IR."""

import posixpath
import re

from tpreport.file_names import unescape
from tpreport.ir.limits import check_depth, integer
from tpreport.ir.locations import DEEPEST_CHAIN, Chain, Listing, Locations
from tpreport.memo import Memo
from tpreport.model import Place

_NODE = re.compile(r"\n!(\d+) = (?:distinct )?!DI([^\n]*)")
_LOCATION = re.compile(r"line: (?P<line>\d+)(?:.*?scope: !(?P<scope>\d+)(?:, inlinedAt: !(?P<caller>\d+))?)?")
_FILE = re.compile(r'File\(filename: "(?P<name>[^"]*)", directory: "(?P<folder>[^"]*)"')
_FILE_FIELD = re.compile(r"file: !(\d+)")
_SCOPE_FIELD = re.compile(r"scope: !(\d+)")
_NUMBER = re.compile(r"\d+")


def parse(text: str, table: Locations) -> Listing:
    debug_info = _DebugInfo(text)

    def locate(attachment: str) -> int:
        node = _NUMBER.match(attachment)
        return table.add(debug_info.chain(node[0])) if node else 0

    ids = Memo(locate)
    lines = text.split("\n")
    locations = []
    for line in lines:
        _, marker, attachment = line.rpartition("!dbg !")
        locations.append(ids[attachment] if marker else 0)
    return Listing(text, lines, locations)


def join(folder: str, name: str) -> str:
    return posixpath.join(folder, name).removeprefix("./")


class _DebugInfo:
    """The metadata nodes at the end of a module, by number."""

    def __init__(self, text: str) -> None:
        start = max(text.find("\n!0 = "), 0)
        self._nodes: dict[str, str] = dict(_NODE.findall(text, start))
        self._files: dict[str, str] = {}
        self._chains: dict[str, Chain] = {}

    def chain(self, node: str, depth: int = 0) -> Chain:
        if node not in self._chains:
            check_depth(depth)
            self._chains[node] = ()  # ends a cycle
            self._chains[node] = self._find_chain(node, depth)
        return self._chains[node]

    def _find_chain(self, node: str, depth: int) -> Chain:
        body = self._nodes.get(node, "")
        match = _LOCATION.search(body)
        if not match:
            return ()
        line = integer(match["line"])
        owner = match["scope"] if body.startswith("Location") else node
        file = self._file(owner, depth) if line and owner else ""
        if not file:
            return ()
        callers = self.chain(match["caller"], depth + 1) if match["caller"] else ()
        return (Place(file, line), *callers)[:DEEPEST_CHAIN]

    def _file(self, node: str, depth: int) -> str:
        if node not in self._files:
            check_depth(depth)
            self._files[node] = ""  # ends a cycle
            body = self._nodes.get(node, "")
            if file := _FILE.match(body):
                self._files[node] = join(unescape(file["folder"]), unescape(file["name"]))
            elif parent := _FILE_FIELD.search(body) or _SCOPE_FIELD.search(body):
                self._files[node] = self._file(parent[1], depth + 1)
        return self._files[node]
