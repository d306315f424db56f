"""The records that could not be read."""

from msgspec import Struct

from tpreport.model import Problem
from tpreport.site.context import IndexPage
from tpreport.wording import plural

MOST_WHEN_OPEN = 5


class Record(Struct):
    where: str
    reason: str


class Skipped(Struct):
    count: str
    open: bool
    records: list[Record]
    more: str  # how many are not listed, if any


def build(page: IndexPage) -> Skipped | None:
    report = page.report
    if not report.skipped_records:
        return None
    unlisted = report.skipped_records - len(report.skipped)
    return Skipped(
        count=plural(report.skipped_records, "record"),
        open=report.skipped_records <= MOST_WHEN_OPEN,
        records=list(map(_record, report.skipped)),
        more=f"{unlisted:,}" if unlisted > 0 else "",
    )


def _record(problem: Problem) -> Record:
    where = f"{problem.file}:{problem.line}" if problem.line else problem.file
    return Record(where, problem.reason)
