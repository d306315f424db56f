"""Bounds that no compiler's output comes near. IR beyond them is refused, so that the code above can trust it."""

from tpreport.errors import Malformed

MOST_DIGITS = 18
DEEPEST_REFERENCE = 200  # well within Python's recursion limit


def integer(digits: str) -> int:
    """The value of digits that a pattern has matched."""
    if len(digits) > MOST_DIGITS:
        raise Malformed(f"a number has {len(digits):,} digits")
    return int(digits)


def check_depth(depth: int) -> None:
    if depth > DEEPEST_REFERENCE:
        raise Malformed(f"locations refer to one another more than {DEEPEST_REFERENCE} deep")
