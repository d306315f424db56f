"""What the tests of the log reader share."""

from hypothesis import settings

SMALL = {"activate": (1, 1), "add": (2, 4)}


seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def lines(data):
    return data.splitlines(keepends=True)
