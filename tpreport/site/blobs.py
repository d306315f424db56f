"""Chooses, verifies and copies the tensor blobs that a site links to."""

from pathlib import Path

from msgspec import Struct

from tpreport.analysis.survey import Survey
from tpreport.logs.blobs import copy_blob, state
from tpreport.model import Launch

LINKED = "linked"
LEFT_OUT = "left out"
OVER_BUDGET = "over the size budget"


class SiteBlobs(Struct):
    """All by the blob's hash."""

    states: dict[str, str] = {}  # LINKED, or why not
    paths: dict[str, str] = {}
    sizes: dict[str, int] = {}

    def count(self, *states: str) -> int:
        return sum(state in states for state in self.states.values())

    @property
    def bytes(self) -> int:
        return sum(self.sizes.values())


def copy_blobs(survey: Survey, folder: Path, budget: int | None) -> SiteBlobs:
    """A budget of None leaves all blobs out."""
    wanted = _copies_wanted(survey)
    if budget is None:
        return SiteBlobs(states=dict.fromkeys(wanted, LEFT_OUT))
    found = SiteBlobs()
    for digest, copies in wanted.items():
        blob = survey.run.blobs.get(digest)
        if blob and blob.size * copies > budget:
            found.states[digest] = OVER_BUDGET
            continue
        found.states[digest] = state(survey.run, digest)
        if blob and found.states[digest] == LINKED:
            budget -= blob.size * copies
            found.paths[digest] = f"blobs/{digest}{blob.suffix}"
            found.sizes[digest] = blob.size
            copy_blob(blob, folder / found.paths[digest])
    return found


def _copies_wanted(survey: Survey) -> dict[str, int]:
    """Blobs that reproducers need come first, and count twice: they are also in their kernel's bundle."""
    usages = survey.usages.values()
    examples = [use.example for usage in usages for use in usage.variants.values() if use.example]
    samples = [launch for usage in usages for launch in usage.samples]
    copies = dict.fromkeys(_digests(examples), 2)
    for digest in _digests(samples):
        copies.setdefault(digest, 1)
    return copies


def _digests(launches: list[Launch]) -> list[str]:
    return [data.blob for launch in launches for data in (launch.data or {}).values() if data.blob]
