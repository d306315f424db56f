"""How report.json and the pages hold the differences between two runs. `compare` finds them."""

from typing import Literal

from msgspec import Struct

from tpreport.model.variants import short_id

type Status = Literal["added", "removed", "changed"]

WHOLE_RUN = "(the run)"  # the name of the change that holds the findings of no one kernel


class Change(Struct):
    what: str
    old: str
    new: str
    regression: bool = False


class VariantChange(Struct):
    status: Status
    old: str | None
    new: str | None
    changes: list[Change] = []
    ir_diff: str = ""
    winners: bool = False  # they are different autotune configs, each of which won in its run

    @property
    def ids(self) -> list[str]:
        """Of the old variant and the new one, as far as they exist."""
        return [short_id(digest) for digest in (self.old, self.new) if digest]


class KernelChange(Struct):
    status: Status
    name: str
    slug: str | None  # in the new run; None for a removed kernel and for the whole run
    changes: list[Change] = []
    source_diff: str = ""
    variants: list[VariantChange] = []

    @property
    def is_of_a_kernel(self) -> bool:
        return self.name != WHOLE_RUN

    @property
    def regressions(self) -> list[Change]:
        every = [*self.changes, *(change for variant in self.variants for change in variant.changes)]
        return [change for change in every if change.regression]
