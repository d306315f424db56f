"""Puts a finished report in place without touching anything that tpreport did not write."""

import json
import os
import shutil
import signal
import tempfile
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tpreport.errors import TpreportError

MANIFEST = "assets/manifest.json"
SIGNATURE = b"tpreport"
STAGING = ".tpreport-"


def is_file_output(output: Path) -> bool:
    return output.suffix.lower() in (".zip", ".html") and not output.is_dir()


def listing(folder: Path) -> list[str]:
    walked = ((Path(parent).relative_to(folder).as_posix(), names) for parent, _, names in os.walk(folder))
    return sorted(f"{parent}/{name}".removeprefix("./") for parent, names in walked for name in names)


@contextmanager
def staging(output: Path) -> Iterator[Path]:
    """A scratch folder on the output's file system, once it is clear that the output may be replaced."""
    if output.exists() and not _replaceable(output):
        raise TpreportError(
            f"{output} exists and is not an earlier tpreport report, so it was left alone. Choose another -o."
        )
    home = output if output.is_dir() else next(parent for parent in output.absolute().parents if parent.exists())
    folder = Path(tempfile.mkdtemp(prefix=STAGING, dir=home))
    try:
        (folder / "site").mkdir()
        yield folder / "site"
    finally:
        with _uninterrupted():
            shutil.rmtree(folder, ignore_errors=True)


def _replaceable(output: Path) -> bool:
    if output.is_dir():
        return _earlier_files(output) is not None or all(path.name.startswith(STAGING) for path in output.iterdir())
    if not is_file_output(output) or not output.is_file():
        return False
    if zipfile.is_zipfile(output):
        with zipfile.ZipFile(output) as archive:
            return archive.comment == SIGNATURE
    with output.open("rb") as file:
        head = file.read(500)
    return not head or b'<meta name="generator" content="tpreport' in head


def _earlier_files(site: Path) -> set[str] | None:
    try:
        return set(map(str, json.loads((site / MANIFEST).read_bytes())["tpreport"]))
    except (OSError, ValueError, KeyError, TypeError):
        return None


def publish_file(file: Path, output: Path) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    file.replace(output)


def publish_site(site: Path, output: Path) -> None:
    """Files that someone added to an earlier site, such as logs, a CNAME or .git, stay where they are."""
    names = listing(site)
    (site / MANIFEST).write_text(json.dumps({"tpreport": names}))
    if not output.exists():
        publish_file(site, output)
        return
    earlier, root = _earlier_files(output) or set(), output.resolve()
    for name in names:
        if name not in earlier and (output / name).exists():
            raise TpreportError(
                f"{output / name} was not written by tpreport, so the site was left alone. Move that file."
            )
    with _uninterrupted():
        for folder in {(output / name).parent for name in names}:
            folder.mkdir(parents=True, exist_ok=True)
        for name in [*names, MANIFEST]:
            (site / name).replace(output / name)
        for name in earlier - set(names):
            if (path := output / name).resolve().is_relative_to(root) and path.is_file():
                path.unlink()
                with suppress(OSError):
                    path.parent.rmdir()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Holds Ctrl-C back until the end, so that a site is wholly old or wholly new."""
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    held: list[int] = []
    handlers = {number: signal.signal(number, lambda got, frame: held.append(got)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if held:
            signal.raise_signal(held[0])
