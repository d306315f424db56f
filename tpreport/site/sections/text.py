"""Wording that several sections share."""

from collections.abc import Iterable

from tpreport.model.values import clip

LONGEST_LABEL = 40  # a heading or cell in a table of many columns
LONGEST_NAME = 60  # of an argument
_LEEWAY = 5  # cutting off fewer characters is not worth an ellipsis
_SI_PREFIXES = {"P": 1e15, "T": 1e12, "G": 1e9, "M": 1e6, "k": 1e3}


def figure(number: float | None) -> str:
    return "not recorded" if number is None else f"{number:,}"


def with_prefix(number: float, unit: str) -> str:
    """Three digits, and the unit with an SI prefix."""
    for prefix, scale in _SI_PREFIXES.items():
        if abs(number) >= 0.9995 * scale:  # from here on it rounds to 1
            return f"{number / scale:.3g} {prefix}{unit}"
    return f"{number:.3g} {unit}"


def shorten(text: str, length: int) -> str:
    """Unlike `clip`, it does not say how much was cut."""
    return text if len(text) <= length + _LEEWAY else f"{text[: length - 1]}…"


def listed(items: Iterable[object]) -> str:
    return clip(", ".join(map(str, items)))


def distinct(items: Iterable[str | None]) -> list[str]:
    """Those that are known, once each, in order."""
    return list(dict.fromkeys(filter(None, items)))
