"""Chooses, verifies and copies the tensor blobs that a site links to."""

from pathlib import Path

from msgspec import Struct

from tpreport.analysis.survey import Survey
from tpreport.logs.blobs import copy_blob, state


class SiteBlobs(Struct):
    states: dict[str, str] = {}  # `linked`, or why not
    paths: dict[str, str] = {}
    sizes: dict[str, int] = {}

    def count(self, *states: str) -> int:
        return sum(state in states for state in self.states.values())


def copy_blobs(survey: Survey, folder: Path, budget: int | None) -> SiteBlobs:
    """Those that reproducers need come first, and count twice: they are also in their kernel's bundle."""
    run, found = survey.run, SiteBlobs()
    usages = survey.usages.values()
    wanted = [(use.example, 2) for usage in usages for use in usage.variants.values() if use.example]
    wanted += [(launch, 1) for usage in usages for launch in usage.samples]
    for launch, copies in wanted:
        for digest in (
            data.blob for data in (launch.data or {}).values() if data.blob and data.blob not in found.states
        ):
            blob = run.blobs.get(digest)
            if budget is None:
                found.states[digest] = "left out"
            elif blob and blob.size * copies > budget:
                found.states[digest] = "over the size budget"
            else:
                found.states[digest] = state(run, digest)
            if blob and budget is not None and found.states[digest] == "linked":
                budget -= blob.size * copies
                found.paths[digest], found.sizes[digest] = f"blobs/{digest}{blob.suffix}", blob.size
                copy_blob(blob, folder / found.paths[digest])
    return found
