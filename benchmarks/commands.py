"""Each command beside tritonparse's of the same job: python benchmarks/commands.py LOG_FOLDER...

The logs must be tritonparse's. Its other commands get their best case: the output of its `parse`, already made.
"""

import json
import sys
import tempfile
from pathlib import Path

from measure import measure


def row(job, ours, theirs):
    peer = f"{theirs.seconds:.2f} s, {theirs.megabytes:,.0f} MB | {theirs.seconds / ours.seconds:.1f}"
    print(f"| {job} | {ours.seconds:.2f} s, {ours.megabytes:.0f} MB | {peer} |", flush=True)


def compare(logs, scratch):
    name = f"{logs.name} ({sum(path.stat().st_size for path in logs.glob('*.ndjson')) / 1e6:.0f} MB)"
    ours = measure("tpreport", "build", logs, "-o", scratch / "site", repeats=3)
    row(f"build, {name}", ours, measure("tritonparseoss", "parse", logs, "--all-ranks", "-o", scratch / "parsed"))
    parsed = max((scratch / "parsed").rglob("*.ndjson*"), key=lambda path: path.stat().st_size)
    raw = max(logs.glob("*.ndjson"), key=lambda path: path.stat().st_size)
    whole = parsed if len(list((scratch / "parsed").rglob("*.ndjson*"))) == 1 else raw  # it splits Inductor's logs
    kernel = json.loads((scratch / "site/report.json").read_text())["kernels"][0]
    slug = Path(kernel["page"]).stem
    jobs = {
        "info": (["info", logs], ["info", whole]),
        "reproduce": (
            ["reproduce", logs, "--kernel", slug, "--launch", 0, "-o", scratch / "ours"],
            ["reproduce", whole, "--kernel", kernel["name"], "--launch-id", 0, "--out-dir", scratch / "theirs"],
        ),
        "diff": (
            ["diff", logs, logs],
            ["diff", whole, whole, "--trace", "--no-url", "--no-share", "-o", scratch / "diff"],
        ),
    }
    for job, (our_arguments, their_arguments) in jobs.items():
        row(
            f"{job}, {logs.name}",
            measure("tpreport", *our_arguments, repeats=3),
            measure("tritonparseoss", *their_arguments),
        )


if __name__ == "__main__":
    print("| job | tpreport | tritonparse | ratio |\n| --- | --- | --- | ---: |")
    row("--help", measure("tpreport", "--help", repeats=5), measure("tritonparseoss", "--help"))
    for folder in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            compare(Path(folder), Path(scratch))
