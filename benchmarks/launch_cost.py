"""What recording adds to one small launch, beside tritonparse. Needs a GPU: python benchmarks/launch_cost.py"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAMS = Path(__file__).parent.parent / "tests/programs"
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
MODES = {
    "default": ([], []),
    "statistics": (["--statistics"], ["enable_more_tensor_information"]),
    "blobs": (["--blobs"], ["enable_tensor_blob_storage"]),
    "timing": (["--timing"], None),
}


def microseconds(*command):
    """Per launch: with the same arguments, and with a new size each time."""
    printed = subprocess.run(
        [sys.executable, *map(str, command)], cwd=PROGRAMS, capture_output=True, text=True, check=True
    )
    return [float(number) for number in re.findall(r"([\d.]+) us per launch", printed.stdout)]


def least(*command):
    return list(map(min, zip(*(microseconds(*command) for _ in range(3)))))


def main():
    bare = least("launch_cost.py")
    print(f"bare launch: {bare[0]:.1f} us, {bare[1]:.1f} us with a new size each time")
    for mode, (flags, switches) in MODES.items():
        with tempfile.TemporaryDirectory() as folder:
            measure = least if mode in ("default", "statistics") else microseconds
            ours = measure(
                "-m", "tpreport", "run", "-o", f"{folder}/ours", *flags, "--", sys.executable, "launch_cost.py"
            )
            theirs = microseconds("-c", PEER, f"{folder}/peer", 150, *switches) if switches is not None else None
        for at, label in enumerate(("same arguments", "new size")):
            added = ours[at] - bare[at]
            versus = (
                f", tritonparse {theirs[at] - bare[at]:.0f} us, ratio {(theirs[at] - bare[at]) / added:.0f}"
                if theirs
                else ""
            )
            print(f"{mode}, {label}: tpreport adds {added:.1f} us{versus}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "tpreport", "run", "-o", folder, "--", sys.executable, "-c", MILLION, folder]
        subprocess.run(command, cwd=PROGRAMS, check=True)


if __name__ == "__main__":
    main()
