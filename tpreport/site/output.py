"""Puts a finished report in place without touching anything that tpreport did not write."""

import errno
import os
import shutil
import signal
import tempfile
import threading
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import DecodeError, Struct, json

from tpreport.errors import TpreportError

MANIFEST = "assets/manifest.json"
SIGNATURE = b"tpreport"
STAGING = ".tpreport-"
_GENERATOR_TAG = b'<meta name="generator" content="tpreport'
_HEAD_BYTES = 500  # a page has that tag within these


class _Manifest(Struct):
    tpreport: list[str]  # the files that it wrote


def is_file_output(output: Path) -> bool:
    return output.suffix.lower() in (".zip", ".html") and not output.is_dir()


def listing(folder: Path) -> list[str]:
    """The paths of all files, from the folder down."""
    paths = []
    for parent, _, names in folder.walk():
        prefix = "".join(f"{part}/" for part in parent.relative_to(folder).parts)
        paths += [prefix + name for name in names]
    return sorted(paths)


@contextmanager
def staging(output: Path) -> Iterator[Path]:
    """A scratch folder on the output's file system, once it is clear that the output may be replaced."""
    if output.exists() and not _replaceable(output):
        raise TpreportError(
            f"{output} exists and is not an earlier tpreport report, so it was left alone. Choose another -o."
        )
    prefix = f"{STAGING}{zlib.crc32(os.fsencode(output.resolve())):08x}-"
    home = _staging_home(output)
    _remove_leftovers(home, prefix)
    _remove_leftovers(output, STAGING)  # version 0.1 worked inside the site
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=home))
    try:
        (folder / "site").mkdir()
        yield folder / "site"
    finally:
        with _uninterrupted():
            shutil.rmtree(folder, ignore_errors=True)


def _staging_home(output: Path) -> Path:
    """Beside the output, so that a move is a rename. Never inside it, where a kill would leave it to be published."""
    target = output.resolve()
    beside = next((parent for parent in target.parents if parent.exists()), None)
    if beside is None or os.path.ismount(target) or (target.is_dir() and not os.access(beside, os.W_OK)):
        return Path(tempfile.gettempdir())
    return beside


def _remove_leftovers(folder: Path, prefix: str) -> None:
    """Of builds that were killed."""
    for leftover in folder.glob(f"{prefix}*/site"):
        shutil.rmtree(leftover.parent, ignore_errors=True)


def _replaceable(output: Path) -> bool:
    if output.is_dir():
        return _earlier_files(output) is not None or _is_empty(output)
    if not is_file_output(output) or not output.is_file():
        return False
    if zipfile.is_zipfile(output):
        with zipfile.ZipFile(output) as archive:
            return archive.comment == SIGNATURE
    with output.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    return not head or _GENERATOR_TAG in head


def _is_empty(folder: Path) -> bool:
    """But for what a build may have made before it was killed."""
    assets = (folder / MANIFEST).parent
    for path in folder.iterdir():
        is_bare_assets = path == assets and path.is_dir() and not any(path.iterdir())
        if not is_bare_assets and not path.name.startswith(STAGING):
            return False
    return True


def _earlier_files(site: Path) -> set[str] | None:
    """None if the folder has no manifest of tpreport's."""
    try:
        return set(json.decode((site / MANIFEST).read_bytes(), type=_Manifest).tpreport)
    except (OSError, DecodeError, UnicodeDecodeError):
        return None


def move_into_place(staged: Path, output: Path) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    try:
        staged.replace(output)
    except OSError as error:
        if error.errno != errno.EXDEV:  # the output is a file system of its own
            raise
        shutil.move(staged, output)


def replace_site(site: Path, names: list[str], output: Path) -> None:
    """Files that someone added to an earlier site, such as logs, a CNAME or .git, stay where they are."""
    if not output.exists():
        (site / MANIFEST).write_bytes(json.encode(_Manifest(names)))
        move_into_place(site, output)
        return
    earlier = _earlier_files(output) or set()
    for name in names:
        if name not in earlier and (output / name).exists():
            raise TpreportError(
                f"{output / name} was not written by tpreport, so the site was left alone. Move that file."
            )
    with _uninterrupted():
        _put_manifest(site, sorted(earlier.union(names)), output)  # after a kill, the next build knows all as its own
        for name in names:
            move_into_place(site / name, output / name)
        _remove(output, earlier - set(names))
        _put_manifest(site, names, output)


def _put_manifest(site: Path, names: list[str], output: Path) -> None:
    (site / MANIFEST).write_bytes(json.encode(_Manifest(names)))
    move_into_place(site / MANIFEST, output / MANIFEST)


def _remove(site: Path, names: set[str]) -> None:
    """The names come from a manifest that anyone may have edited, so nothing outside the site is touched."""
    root = site.resolve()
    for name in names:
        path = site / name
        if path.resolve().is_relative_to(root) and path.is_file():
            path.unlink()
            with suppress(OSError):  # the folder still holds other files
                path.parent.rmdir()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Holds Ctrl-C back until the end, so that a site is wholly old or wholly new."""
    if threading.current_thread() is not threading.main_thread():  # no other thread is interrupted
        yield
        return
    held: list[int] = []

    def hold(number: int, frame: object) -> None:
        held.append(number)

    handlers = {number: signal.signal(number, hold) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if held:
            signal.raise_signal(held[0])
