"""Numbers in words, for pages and the terminal alike."""


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('ch') else 's'}"


def size(count: float | None) -> str:
    if count is None:
        return "unknown"
    power = next((power for power in (4, 3, 2, 1) if count >= 1024**power), 0)
    return f"{float(f'{count / 1024**power:.4g}'):g} {('B', 'KiB', 'MiB', 'GiB', 'TiB')[power]}"


def duration(ms: float | None) -> str:
    if ms is None:
        return "unknown"
    return f"{ms / 1000:,.2f} s" if ms >= 999.5 else f"{ms:.3g} ms" if ms >= 0.9995 else f"{ms * 1000:.3g} µs"
