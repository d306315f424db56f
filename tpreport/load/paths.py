"""Shortens the paths in a text, and replaces user and host names."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tpreport.file_names import spellings
from tpreport.load.python_text import strings_in
from tpreport.memo import Memo
from tpreport.model import Process, Run

_ROOTS = (
    "home Users root tmp var mnt data scratch storage opt usr workspace work private srv nfs lustre gpfs fsx".split()
)
# Names that identify nobody, and that are also ordinary words in stacks and errors.
_GENERIC = set("root dev user users runner ubuntu admin app test localhost host vm triton torch".split())
_INSTALLED = re.compile(r".*/(?:site|dist)-packages(?:/|$)(?P<package>.*)|.*/lib/(?P<standard>python3[\d.]*(?:/.*)?)$")
_OWNER = re.compile(r"/(?:home/users|home|[uU]sers)/([^/]+)|torchinductor_([^/]+)")
_UNUSUAL_CHARACTER = re.compile(r"[^\w/.@+~-]|[^\0-\x7f]")
_FIRST_SLASH = r"/(?<![\w.)\]}<>*/-]/)"  # not a division, nor the middle of a path or a URL
_FILE_SCHEME = "file://"


class PrivateNames:
    """Folders are renamed rather than files, because LLVM IR and AMDGCN keep the two apart."""

    def __init__(self, run: Run) -> None:
        files_by_folder = _files_by_folder(run)
        homes = {process.home for process in run.processes if process.home}
        self._working = _working_folders(run.processes, homes)
        places = [*files_by_folder, *homes, *self._working]
        self._people = _people_pattern(run.processes, places)
        self._folders = self._rename_folders(files_by_folder)
        self._known_path = _known_path_pattern(places)
        self._any_path = _any_path_pattern(places)
        self._top_level = {place for place in places if place.count("/") == 1}
        self._shortened: Memo[str, str] = Memo(self._shorten_path)
        sources = {one.source for kernel in run.kernels for variant in kernel.variants for one in variant.definitions}
        self._source_strings = "\n".join(string for source in sources for string in strings_in(source))

    def without_known_paths(self, text: str) -> str:
        """For IR: only what starts like a path of this run, or with a usual root."""
        return self._known_path.sub(self._shorten_match, text)

    def without_paths(self, text: str) -> str:
        """For all other text: whatever reads as an absolute path."""
        if "/" not in text:
            return text
        text = text.replace(f"{_FILE_SCHEME}/", "/")
        return self.without_known_paths(self._any_path.sub(self._shorten_match, text))

    def without_paths_not_in_source(self, message: str) -> str:
        """For a kernel's messages. A path that its source spells out is shown there, and is part of the code."""
        return self._any_path.sub(
            lambda path: path[0] if self._in_source(path[0]) else self._shorten_match(path), message
        )

    def folders_not_in_source(self, message: str) -> list[str]:
        paths = (path[0] for path in self._any_path.finditer(message))
        return [path.rpartition("/")[0] for path in paths if not self._in_source(path)]

    def _in_source(self, path: str) -> bool:
        return path in self._source_strings

    def _shorten_match(self, path: re.Match[str]) -> str:
        return self._shortened[path[0]]

    def without_paths_or_people(self, text: str) -> str:
        """For prose only: code needs its names."""
        return self._without_people(self.without_paths(text))

    def _without_people(self, text: str) -> str:
        return self._people.sub("user", text)

    def _rename_folders(self, files_by_folder: dict[str, set[str]]) -> dict[str, str]:
        renamed: dict[str, str] = {}
        claimed: dict[str, set[str]] = defaultdict(set)
        for folder, files in files_by_folder.items():
            wish = self._shorten_folder(folder)
            short = wish
            count = 1
            while claimed[short] & files:  # two files must not get one name
                count += 1
                short = f"dir{count}/{wish}".removesuffix("/.")
            claimed[short] |= files
            renamed |= dict.fromkeys(spellings(folder), short)
        return renamed

    def _shorten_folder(self, folder: str) -> str:
        short = ""
        if installed := _INSTALLED.match(folder):
            short = installed["package"] or installed["standard"] or ""
        elif working := next((cwd for cwd in self._working if folder.startswith(f"{cwd}/")), None):
            short = folder.removeprefix(f"{working}/")
        return self._without_people(short) or "."

    def _shorten_path(self, path: str) -> str:
        if path in self._folders:
            return self._folders[path]
        if path == _FILE_SCHEME:
            return ""
        if path in self._working or path in self._top_level or _OWNER.fullmatch(path):
            return "."
        folder, _, name = path.rpartition("/")
        if not folder:  # `x /data` may be a division
            return path
        short = self._folders.get(folder) or self._shorten_folder(folder)
        return f"{short}/{self._without_people(name)}".removeprefix("./")


def _files(run: Run) -> Iterator[str]:
    for kernel in run.kernels:
        for variant in kernel.variants:
            yield from variant.files
            yield from (definition.file for definition in variant.definitions)
    for stack in run.stacks.values():
        yield from (frame.file for frame in stack)


def _files_by_folder(run: Run) -> dict[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for file in dict.fromkeys(_files(run)):
        folder, _, name = file.rpartition("/")
        if folder.startswith("/") and "\n" not in folder:
            found[folder].add(name)
    return found


def _working_folders(processes: list[Process], homes: set[str]) -> list[str]:
    """The deepest first. One above a home folder is left out: paths relative to it would name the user."""
    folders = {process.cwd for process in processes if process.cwd and process.cwd != "/"}
    return sorted((cwd for cwd in folders if not any(home.startswith(f"{cwd}/") for home in homes)), reverse=True)


def _people_pattern(processes: list[Process], places: list[str]) -> re.Pattern[str]:
    names = {name for place in places for owners in _OWNER.findall(place) for name in owners}
    for process in processes:
        host = process.host or ""
        names |= {process.user or "", host, host.partition(".")[0]}
    private = {name for name in names if len(name) > 2} - _GENERIC
    return re.compile(rf"(?<![A-Za-z0-9])(?:{_any_of(private)})(?![A-Za-z0-9])")


def _known_path_pattern(places: list[str]) -> re.Pattern[str]:
    roots = {*_ROOTS, *(place.split("/")[1] for place in places if "/" in place)} - {""}
    start = rf"(?:{_any_of(_unusual(places) | roots)})(?![\w.-])"
    further_parts = r"(?:/[\w.@+~-]*[\w+~-])*"
    slash_before_odd_name = r"(?:/(?=[^\s\"']))?"
    return re.compile(rf"{_FIRST_SLASH}{start}{further_parts}{slash_before_odd_name}|{_FILE_SCHEME}(?=/)")


def _any_path_pattern(places: list[str]) -> re.Pattern[str]:
    """A folder's name may have spaces: any between quotes, and elsewhere a few if the path goes on after them."""
    quoted = "|".join(rf"(?<={quote}/)[^{quote}\n/ ][^{quote}\n/]*/[^{quote}\n]*(?={quote})" for quote in "'\"`")
    word = r"[^\s/\\'\"`:,;|()\[\]{}<>*\0]+"
    spaced_words = r"[\w@+-]+(?: [\w&(][\w.@+&()-]*){1,3}"
    folder = rf"(?:{word}|{spaced_words})/"
    unquoted = rf"(?:(?:{_any_of(_unusual(places))})/|{folder})(?:{folder})*(?:{word}(?<!\.))?"
    return re.compile(rf"{_FIRST_SLASH}(?:{quoted}|{unquoted})")


def _unusual(places: list[str]) -> set[str]:
    """Those that no general pattern would find the end of, without their first slash."""
    return {spelt[1:] for place in places if _UNUSUAL_CHARACTER.search(place) for spelt in spellings(place)}


def _any_of(texts: set[str]) -> str:
    """A pattern that prefers the longest, and matches nothing if there are none."""
    return "|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)"
