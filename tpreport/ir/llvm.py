"""Locations in LLVM IR."""

import posixpath
import re

from tpreport.file_names import unescape
from tpreport.ir.locations import DEEPEST_CHAIN, Chain, Listing, Locations
from tpreport.memo import Memo
from tpreport.model import Place

_NODE = re.compile(r"\n!(\d+) = (?:distinct )?!DI([^\n]*)")
_LOCATION = re.compile(r"line: (\d+)(?:.*?scope: !(\d+)(?:, inlinedAt: !(\d+))?)?")
_FILE = re.compile(r'File\(filename: "([^"]*)", directory: "([^"]*)"')
_PARENT = re.compile(r"file: !(\d+)")
_NUMBER = re.compile(r"\d*")


def parse(text: str, table: Locations) -> Listing:
    nodes = dict(_NODE.findall(text, max(text.find("\n!0 = "), 0)))

    def find_file(node: str) -> str:
        files[node] = ""  # ends a cycle
        body = nodes.get(node, "")
        if file := _FILE.match(body):
            return join(unescape(file[2]), unescape(file[1]))
        parent = _PARENT.search(body) or re.search(r"scope: !(\d+)", body)
        return files[parent[1]] if parent else ""

    def find_chain(node: str) -> Chain:
        chains[node] = ()
        body = nodes.get(node, "")
        match = _LOCATION.search(body)
        if not match or not int(match[1]):
            return ()
        file = files[match[2] if body.startswith("Location") else node]
        return (Place(file, int(match[1])), *(chains[match[3]] if match[3] else ()))[:DEEPEST_CHAIN] if file else ()

    files: Memo[str, str] = Memo(find_file)
    chains: Memo[str, Chain] = Memo(find_chain)
    ids: Memo[str, int] = Memo(lambda tail: table.add(chains[_NUMBER.match(tail)[0]]))  # type: ignore[index]
    lines = text.split("\n")
    locations = [ids[parts[2]] if (parts := line.rpartition("!dbg !"))[1] else 0 for line in lines]
    return Listing(text, lines, locations)


def join(folder: str, name: str) -> str:
    return posixpath.join(folder, name).removeprefix("./")
