"""The other ways in, as multiples of a plain build or of the unrecorded run: python benchmarks/interfaces.py LOGS..."""

import sys
import tempfile
from pathlib import Path

from measure import measure

PROGRAMS = Path(__file__).parent.parent / "tests/programs"
API = "import sys, tpreport; tpreport.build(*sys.argv[1:])"
NO_SCRIPTS = """
import tpreport.cli
from tpreport.site import study, writer
study.code_fingerprint = lambda *_: None
writer.write_reproducers = lambda *_: []
tpreport.cli.main()
"""
TEST = f"""
import sys; sys.path.insert(0, {str(PROGRAMS)!r})
import pytest, small
from tpreport.capture import patches, standin

def setup_module():
    standin.install("sm_90", patches.Patches())

@pytest.mark.parametrize("turn", range(200))
def test_small(turn):
    small.main()
"""


def builds(logs, out):
    plain = measure("tpreport", "build", logs, "-o", out / "site", repeats=3).seconds
    jobs = {
        "tpreport.build()": ("python", "-c", API, logs, out / "site"),
        "without reproducers": ("python", "-c", NO_SCRIPTS, "build", logs, "-o", out / "site"),
        "-o report.zip": ("tpreport", "build", logs, "-o", out / "report.zip"),
        "-o report.html": ("tpreport", "build", logs, "-o", out / "report.html"),
        "--baseline": ("tpreport", "build", logs, "--baseline", logs, "-o", out / "site"),
        "extract": ("tpreport", "extract", logs, "-o", out / "extract"),
    }
    ratios = {name: measure(*command, repeats=2).seconds / plain for name, command in jobs.items()}
    ratios["export"] = measure("tpreport", "export", logs, "-o", out / "export").seconds / plain
    print(
        f"{Path(logs).name}: build {plain:.2f} s;", ", ".join(f"{name} {ratio:.2f}" for name, ratio in ratios.items())
    )


def recording(out):
    (out / "test_small.py").write_text(TEST)
    bare = measure("pytest", out, repeats=2).seconds
    print(f"pytest, 200 tests: {bare:.1f} s;", end=" ")
    print(f"--tpreport {measure('pytest', out, '--tpreport', out / 'report', repeats=2).seconds / bare:.2f}")
    loop = ["sh", "-c", f"for n in $(seq 100); do {sys.executable} -c pass; done"]
    bare = measure("/usr/bin/env", *loop, repeats=2).seconds
    recorded = measure("tpreport", "run", "-o", out / "logs", "--", *loop, repeats=2).seconds
    print(f"100 Pythons that never import Triton: {bare:.2f} s; under run {recorded / bare:.2f}")


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            builds(folder, Path(scratch))
    with tempfile.TemporaryDirectory() as scratch:
        recording(Path(scratch))
