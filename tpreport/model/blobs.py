"""Saved tensors."""

from msgspec import Struct


class Blob(Struct, frozen=True):
    """Where a tensor blob lies: a file, or a member of an archive."""

    path: str
    member: str | None
    size: int

    @property
    def suffix(self) -> str:
        return ".bin.gz" if (self.member or self.path).endswith(".gz") else ".bin"
