"""Saved tensors."""

from msgspec import Struct


class Archive:
    """Stands for one reading of an archive. What is unpacked for its blobs is kept for as long as this lives."""


class Blob(Struct, frozen=True):
    """Where a tensor blob lies: a file, or a member of an archive."""

    path: str
    member: str | None
    size: int
    archive: Archive | None = None

    @property
    def suffix(self) -> str:
        return ".bin.gz" if (self.member or self.path).endswith(".gz") else ".bin"
