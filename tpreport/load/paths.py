"""Shortens the paths in a text, and replaces user and host names."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tpreport.file_names import spellings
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
        self._path = _path_pattern(places)
        self._top_level = {place for place in places if place.count("/") == 1}
        self._shortened: Memo[str, str] = Memo(self._shorten_path)

    def without_paths(self, text: str) -> str:
        if "/" not in text:
            return text
        return self._path.sub(lambda match: self._shortened[match[0]], text)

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


def _path_pattern(places: list[str]) -> re.Pattern[str]:
    roots = {*_ROOTS, *(place.split("/")[1] for place in places if "/" in place)} - {""}
    unusual = {spelt[1:] for place in places if _UNUSUAL_CHARACTER.search(place) for spelt in spellings(place)}
    first_slash = r"/(?<![\w.)\]}<>*/-]/)"  # not a division, nor the middle of a path or a URL
    start = rf"(?:{_any_of(unusual | roots)})(?![\w.-])"
    further_parts = r"(?:/[\w.@+~-]*[\w+~-])*"
    slash_before_odd_name = r"(?:/(?=[^\s\"']))?"
    return re.compile(rf"{first_slash}{start}{further_parts}{slash_before_odd_name}|{_FILE_SCHEME}(?=/)")


def _any_of(texts: set[str]) -> str:
    """A pattern that prefers the longest, and matches nothing if there are none."""
    return "|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)"
