"""The configs that were tried for each key, and which one won."""

from msgspec import Struct

from tpreport.analysis.facts import KernelFacts
from tpreport.analysis.resources import Resources
from tpreport.model import Trial, Tuning
from tpreport.model.values import clip
from tpreport.site.context import KernelPage
from tpreport.site.sections import cells
from tpreport.site.sections.cells import Cell, Meter
from tpreport.site.sections.links import Link, variant_link
from tpreport.site.sections.text import LONGEST_LABEL
from tpreport.wording import duration, plural

MOST_KEYS = 50
MOST_OPEN = 3
_DID_NOT_RUN = Cell("did not run", "n bad", sort="1e99")  # slower than any that ran


class TrialRow(Struct):
    variant: Link | None
    won: bool
    cells: list[Cell]
    meter: Meter | None


class Key(Struct):
    title: str
    open: bool
    hint: str
    headings: list[Cell]
    rows: list[TrialRow]


class Autotuning(Struct):
    keys: list[Key]
    more: str


def build(page: KernelPage) -> Autotuning | None:
    tunings = page.kernel.tunings
    if not tunings:
        return None
    keys = [_key(page.kernel, tuning, position) for position, tuning in enumerate(tunings[:MOST_KEYS])]
    unshown = len(tunings) - len(keys)
    return Autotuning(keys, plural(unshown, "more key") if unshown else "")


def _key(kernel: KernelFacts, tuning: Tuning, position: int) -> Key:
    slowest = max((trial.ms for trial in tuning.trials if trial.ms), default=0)
    settings = tuning.trials[0].config if tuning.trials else {}
    return Key(
        title=_title(tuning),
        open=position < MOST_OPEN,
        hint="" if slowest else _why_untimed(tuning),
        headings=[
            *cells.text_headings("Variant", *(clip(name, LONGEST_LABEL) for name in settings)),
            *cells.number_headings("Registers", "Spills", "Time"),
            Cell(""),
        ],
        rows=[_row(kernel, trial, slowest, won=number == tuning.winner) for number, trial in enumerate(tuning.trials)],
    )


def _title(tuning: Tuning) -> str:
    title = clip(tuning.key)
    if tuning.rank is not None:
        title += f", rank {tuning.rank}"
    if tuning.cached:
        title += " (from Triton's autotune cache)"
    return title


def _why_untimed(tuning: Tuning) -> str:
    if tuning.winner is None:
        return "The configs were not timed, so there is no winner."
    return "The log holds no timings; the winner is the config that was launched after the trials."


def _row(kernel: KernelFacts, trial: Trial, slowest: float, *, won: bool) -> TrialRow:
    facts = kernel.by_hash.get(trial.variant or "")
    used = facts.code.resources if facts else Resources()
    return TrialRow(
        variant=variant_link(facts) if facts else None,
        won=won,
        cells=[
            *(Cell(clip(text, LONGEST_LABEL)) for text in trial.config.values()),
            cells.number_cell(used.registers),
            cells.spill_cell(used.spills, used.spill_bytes),
            _DID_NOT_RUN if trial.failed else cells.number_cell(trial.ms, duration),
        ],
        meter=cells.meter(trial.ms / slowest, strong=won) if trial.ms else None,
    )
