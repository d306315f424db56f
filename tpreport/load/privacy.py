"""Takes user names, host names and private folders out of everything that a report shows."""

import re
from collections.abc import Iterator
from typing import Any, TypeVar

from msgspec import Struct, structs

from tpreport.file_names import spellings
from tpreport.memo import Memo
from tpreport.model import Call, Ending, Failure, Frame, Place, Problem, Run, Scalar, Stage, Tensor

T = TypeVar("T")

_ROOTS = (
    "home Users root tmp var mnt data scratch storage opt usr workspace work private srv nfs lustre gpfs fsx".split()
)
_GENERIC = {
    "root",
    "dev",
    "user",
    "users",
    "runner",
    "ubuntu",
    "admin",
    "app",
    "test",
    "localhost",
    "host",
    "vm",
    "triton",
    "torch",
}
_INSTALLED = re.compile(r".*/(?:site|dist)-packages(?:/|$)(.*)|.*/lib/(python3[\d.]*(?:/.*)?)$")
_OWNER = re.compile(r"/(?:home/users|home|[uU]sers)/([^/]+)|torchinductor_([^/]+)")
_LOG_NAME = re.compile(r"(?<=dedicated_log_triton_trace_).*?_(?=rank_|pid_|_mapped|\.)|host_[^/]*_(?=\.)")
_BYTE_LIST = re.compile(r"\.b8 (\w+)\[\d+\] = \{([\d, ]+)\}")
_BYTE_LINES = re.compile(r"\.b8 47([ \t]*//.*)?((?:(?:\n[ \t]*\.b8 |, ?)(?:[3-9]\d|[12]\d\d)\b)+)")
_LLVM_STRING = re.compile(r'(@assertFile\w* = [a-z_ ]*\[)\d+( x i8\] c"([^"]*)")')


def scrub(run: Run) -> None:
    scrubber = _Private(run)
    for kernel in run.kernels:
        kernel.variants = scrubber.value(kernel.variants)
        kernel.tunings, kernel.endings = scrubber.value(kernel.tunings), scrubber.value(kernel.endings)
        kernel.launches.clean = scrubber.call
    frames: Memo[Frame, Frame] = Memo(scrubber.value)
    run.stacks = {key: tuple(map(frames.__getitem__, stack)) for key, stack in run.stacks.items()}
    run.notes = scrubber.value(run.notes, prose=True)
    run.extra_sources = scrubber.value(run.extra_sources)
    run.problems = scrubber.problems(run.problems)
    run.scrubbed = True


def _files(run: Run) -> Iterator[str]:
    for kernel in run.kernels:
        for variant in kernel.variants:
            yield from variant.files
            yield from (definition.file for definition in variant.definitions)
    for stack in run.stacks.values():
        yield from (frame.file for frame in stack)


class _Private:
    """Folders are renamed rather than files, because LLVM IR and AMDGCN keep the two apart."""

    def __init__(self, run: Run) -> None:
        names: dict[str, set[str]] = {}
        for file in dict.fromkeys(_files(run)):
            if known := re.fullmatch(r"(/.*)/([^/]*)", file):
                names.setdefault(known[1], set()).add(known[2])
        homes = {process.home for process in run.processes if process.home}
        self.working = sorted(
            {process.cwd for process in run.processes if process.cwd and process.cwd != "/"}, reverse=True
        )
        self.working = [cwd for cwd in self.working if not any(home.startswith(f"{cwd}/") for home in homes)]
        places = [*names, *homes, *self.working]

        words = {
            word
            for process in run.processes
            for word in (process.user, process.host, (process.host or "").split(".")[0])
        }
        words |= {word for place in places for pair in _OWNER.findall(place) for word in pair}
        private = sorted(
            (word for word in words if word and len(word) > 2 and word not in _GENERIC), key=len, reverse=True
        )
        self.words = re.compile(rf"(?<![A-Za-z0-9])(?:{'|'.join(map(re.escape, private)) or '(?!)'})(?![A-Za-z0-9])")

        self.folders: dict[str, str] = {}
        claimed: dict[str, set[str]] = {}
        for folder, held in names.items():
            wish = short = self._shorten(folder)
            count = 1
            while claimed.setdefault(short, set()) & held:  # two files must not get one name
                count += 1
                short = f"dir{count}/{wish}".removesuffix("/.")
            claimed[short] |= held
            self.folders |= dict.fromkeys(spellings(folder), short)
        roots = {*_ROOTS, *(place.split("/")[1] for place in places if place.count("/"))} - {""}
        odd = {
            spelt[1:] for place in places if re.search(r"[^\w/.@+~-]|[^\0-\x7f]", place) for spelt in spellings(place)
        }
        starts = "|".join(map(re.escape, sorted(odd | roots, key=len, reverse=True)))
        self.path = re.compile(
            rf"/(?<![\w.)\]}}<>*/-]/)(?:{starts})(?![\w.-])(?:/[\w.@+~-]*[\w+~-])*(?:/(?=[^\s\"']))?|file://(?=/)"
        )
        self.bare = {place for place in places if place.count("/") == 1}
        self.shortened: Memo[str, str] = Memo(self._replace)

    def _shorten(self, folder: str) -> str:
        if installed := _INSTALLED.match(folder):
            short = installed[1] or installed[2] or ""
        else:
            cwd = next((cwd for cwd in self.working if folder.startswith(f"{cwd}/")), None)
            short = folder[len(cwd) + 1 :] if cwd else ""
        return self.words.sub("user", short) or "."

    def _replace(self, path: str) -> str:
        if path in self.folders:
            return self.folders[path]
        if path == "file://" or path in self.working or path in self.bare or _OWNER.fullmatch(path):
            return "" if path == "file://" else "."
        folder, _, name = path.rpartition("/")
        if not folder:  # `x /data` may be a division
            return path
        short = self.folders.get(folder) or self._shorten(folder)
        return f"{short}/{self.words.sub('user', name)}".removeprefix("./")

    def text(self, text: str) -> str:
        return self.path.sub(lambda match: self.shortened[match[0]], text) if "/" in text else text

    def stage(self, text: str) -> str:
        text = self.text(text)
        if "\n.target " in text[:1000]:  # PTX spells strings as lists of bytes
            return _BYTE_LINES.sub(self._byte_lines, _BYTE_LIST.sub(self._byte_list, text))
        if "@assertFile" in text[:100_000]:
            return _LLVM_STRING.sub(lambda m: f"{m[1]}{len(m[3]) - 2 * m[3].count(chr(92))}{m[2]}", text)
        return text

    def _bytes(self, numbers: str) -> bytes:
        data = bytes(int(number) & 255 for number in re.findall(r"\b\d+", numbers))
        return self.text(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def _byte_list(self, match: re.Match[str]) -> str:
        data = self._bytes(match[2])
        if len(data) == match[2].count(",") + 1:
            return match[0]
        return f".b8 {match[1]}[{len(data) + 1}] = {{{', '.join(map(str, data))}}}"

    def _byte_lines(self, match: re.Match[str]) -> str:
        first, *rest = self._bytes(f"47 {match[2]}") or b"."
        return "\n".join([f".b8 {first}{match[1] or ''}", *(f".b8 {byte}" for byte in rest)])

    def problems(self, problems: list[Problem]) -> list[Problem]:
        return self.value([structs.replace(one, file=_LOG_NAME.sub("", one.file)) for one in problems])

    def call(self, call: Call) -> Call:
        if call.test is None and all(
            type(one) is Tensor or (type(one) is Scalar and one.type != "str") for one in call.values
        ):
            return call
        return structs.replace(call, values=self.value(call.values), test=self.value(call.test, prose=True))

    def value(self, value: T, prose: bool = False) -> T:
        """A copy with every string cleaned. Names are replaced only in `prose`: code needs its own."""
        found: Any = value
        if isinstance(value, str):
            found = self.words.sub("user", self.text(value)) if prose else self.text(value)
        elif isinstance(value, Stage):
            found = value.filtered(self.stage)
        elif isinstance(value, Place):
            found = Place(self.value(value.file, prose), value.line)
        elif isinstance(value, list | tuple):
            found = type(value)([self.value(item, prose) for item in value])
        elif isinstance(value, dict):
            found = {self.value(key, prose): self.value(item, prose) for key, item in value.items()}
        elif isinstance(value, Struct):
            prose = prose or isinstance(value, Frame | Failure | Ending | Problem)
            found = type(value)(**{name: self.value(getattr(value, name), prose) for name in value.__struct_fields__})
        return found  # type: ignore[no-any-return]
