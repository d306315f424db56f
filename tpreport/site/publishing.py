"""Turns a staged site into the output that the user asked for, and warns of what it lacks or where it will not fit."""

from pathlib import Path

from msgspec import Struct

from tpreport.site import output
from tpreport.site.archive import write_zip
from tpreport.site.blobs import OVER_BUDGET, SiteBlobs
from tpreport.site.single_file import write_single_file
from tpreport.site.writer import Written
from tpreport.wording import size

ATTACHMENT_LIMIT = 25_000_000  # GitHub's, for a file on an issue
PAGES_LIMIT = 1_000_000_000
REPOSITORY_FILE_LIMIT = 100 << 20


class Published(Struct):
    path: Path  # the file to open
    bytes: int
    warnings: list[str]


def publish(site: Written, target: Path) -> Published:
    names = output.listing(site.folder)
    if output.is_file_output(target):
        return _as_file(site, names, target)
    return _as_folder(site, names, target)


def _as_file(site: Written, names: list[str], target: Path) -> Published:
    file = site.folder.with_name("report")
    if target.suffix.lower() == ".zip":
        write_zip(file, site.folder, names, output.SIGNATURE)
    else:
        write_single_file(file, site.folder, names)
    total = file.stat().st_size
    warnings = _blob_warnings(site.blobs)
    if total > ATTACHMENT_LIMIT:
        warnings.append(f"At {size(total)} this is over GitHub's 25 MB attachment limit; {_remedy(site)}.")
    output.move_into_place(file, target)
    return Published(target, total, warnings)


def _as_folder(site: Written, names: list[str], target: Path) -> Published:
    sizes = [(site.folder / name).stat().st_size for name in names]
    warnings = _blob_warnings(site.blobs)
    if sum(sizes) > PAGES_LIMIT or max(sizes) > REPOSITORY_FILE_LIMIT:
        warnings.append(f"The site is over GitHub Pages' limits (1 GB in all, 100 MiB a file); {_remedy(site)}.")
    output.replace_site(site.folder, names, target)
    return Published(target / "index.html", sum(sizes), warnings)


def _blob_warnings(blobs: SiteBlobs) -> list[str]:
    warnings = []
    if faulty := blobs.count("missing", "corrupt"):
        warnings.append(f"{faulty} tensor blobs are missing or corrupt; their reproducers use synthetic data.")
    if too_large := blobs.count(OVER_BUDGET):
        warnings.append(f"{too_large} tensor blobs were left out for size; --blob-budget raises the limit.")
    return warnings


def _remedy(site: Written) -> str:
    options = "--no-blobs or --kernel GLOB" if site.tensor_bytes else "--kernel GLOB"
    return f"{options} shrinks it"
