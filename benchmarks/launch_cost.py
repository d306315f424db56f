"""What recording adds to one small launch, beside tritonparse. Needs a GPU: python benchmarks/launch_cost.py"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

PROGRAMS = Path(__file__).parent.parent / "tests/programs"
CASES = ("same arguments", "new size")  # in the order in which the program prints them
PEER_LAUNCHES = 150
PEER = """
import sys, tritonparse.structured_logging as logging
logging.init(sys.argv[1], enable_trace_launch=True, **{name: True for name in sys.argv[3:]})
import launch_cost
launch_cost.main(int(sys.argv[2]))
"""
MILLION = """
import pathlib, resource, sys, torch, zoo
x = torch.zeros(4096, device="cuda")
for launch in range(1_000_000):
    zoo.add[(16,)](x, x, x, 4096, BLOCK=256)
    if launch == 1000:
        start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
size = sum(path.stat().st_size for path in pathlib.Path(sys.argv[1]).iterdir())
grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - start
print(f"a million launches: {size / 1e6:.1f} bytes each; peak memory grew by {grown} kB")
"""


class Mode(NamedTuple):
    name: str
    flags: list[str]
    peer_switches: list[str] | None  # None if tritonparse has no such mode
    repeats: int


MODES = [
    Mode("default", [], [], repeats=3),
    Mode("statistics", ["--statistics"], ["enable_more_tensor_information"], repeats=3),
    Mode("blobs", ["--blobs"], ["enable_tensor_blob_storage"], repeats=1),
    Mode("timing", ["--timing"], None, repeats=1),
]


def microseconds(*arguments: object, repeats: int) -> dict[str, float]:
    """The least time per launch, by case."""
    command = [sys.executable, *map(str, arguments)]
    times: dict[str, list[float]] = {case: [] for case in CASES}
    for _ in range(repeats):
        printed = subprocess.run(command, cwd=PROGRAMS, capture_output=True, text=True, check=True).stdout
        for case, number in zip(CASES, re.findall(r"([\d.]+) us per launch", printed)):
            times[case].append(float(number))
    return {case: min(found) for case, found in times.items()}


def compare(mode: Mode, bare: dict[str, float]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        recorder = ["-m", "tpreport", "run", "-o", f"{folder}/ours", *mode.flags, "--"]
        ours = microseconds(*recorder, sys.executable, "launch_cost.py", repeats=mode.repeats)
        theirs = None
        if mode.peer_switches is not None:
            theirs = microseconds("-c", PEER, f"{folder}/peer", PEER_LAUNCHES, *mode.peer_switches, repeats=1)
    for case in CASES:
        added = ours[case] - bare[case]
        line = f"{mode.name}, {case}: tpreport adds {added:.1f} us"
        if theirs:
            peer_added = theirs[case] - bare[case]
            line += f", tritonparse {peer_added:.0f} us, ratio {peer_added / added:.0f}"
        print(line, flush=True)


def main() -> None:
    bare = microseconds("launch_cost.py", repeats=3)
    print(f"bare launch: {bare['same arguments']:.1f} us, {bare['new size']:.1f} us with a new size each time")
    for mode in MODES:
        compare(mode, bare)
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "tpreport", "run", "-o", folder, "--", sys.executable, "-c", MILLION, folder]
        subprocess.run(command, cwd=PROGRAMS, check=True)


if __name__ == "__main__":
    main()
