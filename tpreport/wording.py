"""Numbers and text in words, for pages and the terminal alike."""

_SIZE_UNITS = {"TiB": 1 << 40, "GiB": 1 << 30, "MiB": 1 << 20, "KiB": 1 << 10}


def plural(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    ending = "es" if noun.endswith(("ch", "ss")) else "s"
    return f"{count:,} {noun}{ending}"


def size(count: float | None) -> str:
    if count is None:
        return "unknown"
    for unit, unit_bytes in _SIZE_UNITS.items():
        if count >= unit_bytes:
            return f"{_four_digits(count / unit_bytes)} {unit}"
    return f"{_four_digits(count)} B"


def _four_digits(number: float) -> str:
    rounded = float(f"{number:.4g}")
    return f"{rounded:g}"


def duration(ms: float | None) -> str:
    if ms is None:
        return "unknown"
    if ms >= 999.5:
        return f"{ms / 1000:,.2f} s"
    if ms >= 0.9995:
        return f"{ms:.3g} ms"
    return f"{ms * 1000:.3g} µs"


def printable(text: str) -> str:
    """The text on one line, with control characters spelt as escapes."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else repr(char).strip("'") for char in text)
