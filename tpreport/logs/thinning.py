"""Of a log that passed its budget, leaves out the segments that a later summary has counted."""

from tpreport.logs.harvest import Harvest


def drop_summarised(harvests: list[Harvest]) -> None:
    """They remain where the process was killed before deleting them, and in copies that were made earlier."""
    parts = [(harvest, harvest.processes[0].id) for harvest in harvests if harvest.part and harvest.processes]
    covered: dict[str, int] = {}
    for harvest, process in parts:
        if harvest.has_totals:
            covered[process] = max(covered.get(process, 0), harvest.segment)
    for harvest, process in parts:
        if not _counts(harvest, covered.get(process, -1)):
            harvest.batches = []


def _counts(harvest: Harvest, last_covered: int) -> bool:
    """A summary that a kill cut short covers nothing: its segments had not been deleted yet."""
    if harvest.part == "summary":
        return harvest.has_totals and harvest.segment == last_covered
    return harvest.segment > last_covered
