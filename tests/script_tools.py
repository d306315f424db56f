"""Ways to look into a report's reproducers."""

import runpy


def scripts(site, pattern="*"):
    return sorted((site / "reproducers").glob(f"{pattern}.py"))


def made(script):
    """The arguments that a script would launch with, made on the CPU."""
    names = runpy.run_path(str(script))
    return dict(zip(names["arguments"](), names["allocate"](names["arguments"](), "cpu")[0]))
