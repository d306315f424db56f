"""Zip files of a report or of one kernel's scripts and blobs."""

import shutil
import zipfile
from pathlib import Path

_READABLE_BY_ALL = 0o644 << 16  # a zip entry has its Unix mode in the upper half
_NOT_WORTH_COMPRESSING = (".bin", ".gz", ".zip")


def write_zip(path: Path, folder: Path, names: list[str], comment: bytes = b"") -> None:
    """With fixed dates, so that the same logs give the same bytes."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.comment = comment
        for name in names:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = _READABLE_BY_ALL
            entry.file_size = (folder / name).stat().st_size
            entry.compress_type = zipfile.ZIP_STORED if name.endswith(_NOT_WORTH_COMPRESSING) else zipfile.ZIP_DEFLATED
            with open(folder / name, "rb") as source, archive.open(entry, "w") as target:
                shutil.copyfileobj(source, target)
