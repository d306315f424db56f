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
            measure = least if mode == "default" else microseconds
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


if __name__ == "__main__":
    main()
