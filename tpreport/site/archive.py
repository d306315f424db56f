"""Zip files of a report or of one kernel's scripts and blobs."""

import shutil
import zipfile
from pathlib import Path


def write_zip(path: Path, folder: Path, names: list[str], comment: bytes = b"") -> None:
    """With fixed dates, so that the same logs give the same bytes."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.comment = comment
        for name in names:
            entry = zipfile.ZipInfo(name)
            entry.external_attr, entry.file_size = 0o644 << 16, (folder / name).stat().st_size
            entry.compress_type = zipfile.ZIP_STORED if name.endswith((".bin", ".gz", ".zip")) else zipfile.ZIP_DEFLATED
            with open(folder / name, "rb") as source, archive.open(entry, "w") as target:
                shutil.copyfileobj(source, target)
