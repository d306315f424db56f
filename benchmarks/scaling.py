"""How a build grows with its input: python benchmarks/scaling.py TRITONPARSE_LOG_FOLDER [KEEP_SITES_IN]"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import TOOLS, measure

PROGRAMS = Path(__file__).parent.parent / "tests/programs"
MILLION = """
import torch, zoo
x = torch.zeros(1 << 20)
for n in range(1, 1_000_001):
    view = x[:n]
    zoo.add[(n // 256 + 1,)](view, view, view, n, BLOCK=256)
"""


def as_other_variants(line, copy):
    return re.sub(rb'("hash": ?")[0-9a-f]{4}', lambda match: match[1] + b"%04x" % copy, line)


def as_other_kernels(line, copy):
    return re.sub(rb"(def \w+)\(", lambda match: match[1] + b"_%d(" % copy, as_other_variants(line, copy))


def as_other_process(line, copy):
    return re.sub(rb'"pid": ?\d+', b'"pid":%d' % copy, line, count=1)


def inputs(lines):
    """Each case's files, as a name and its lines."""
    launches = [line for line in lines if b'"launch"' in line[:30]]
    compilations = [line for line in lines if b'"compilation"' in line[:30]]
    small = min(compilations, key=len)
    yield "the log itself", [("log", lines)]
    yield "10 times the kernels", [("log", (as_other_kernels(line, copy) for copy in range(10) for line in lines))]
    later = (line.replace(b'"timestamp": "2', b'"timestamp": "%d' % copy) for copy in range(1, 10) for line in launches)
    yield "10 times the launches", [("log", lines), ("more", later)]
    yield "10 ranks", [(f"rank_{rank}_", (as_other_process(line, rank) for line in lines)) for rank in range(10)]
    yield "one kernel, 500 variants", [("log", (as_other_variants(compilations[0], copy) for copy in range(500)))]
    yield "2,000 small kernels", [("log", (as_other_kernels(small, copy) for copy in range(2000)))]


def report(name, logs, site):
    size = sum(path.stat().st_size for path in logs.iterdir())
    cost = measure("tpreport", "build", logs, "-o", site)
    page = max(path.stat().st_size for path in site.glob("kernels/*"))
    print(
        f"| {name} | {size / 1e6:.0f} | {cost.seconds:.1f} | {cost.cpu_seconds / cost.seconds:.1f} "
        f"| {cost.megabytes:.0f} | {page / 1e3:,.0f} |",
        flush=True,
    )
    shutil.rmtree(logs)


def main(source, scratch, sites):
    print("| input | log MB | seconds | cores busy | peak MB | largest page kB |\n| --- |" + " ---: |" * 5)
    lines = [line for path in source.glob("*.ndjson") for line in path.read_bytes().splitlines(keepends=True)]
    logs = scratch / "logs"
    for number, (name, files) in enumerate(inputs(lines)):
        logs.mkdir()
        for file, content in files:
            with (logs / f"{file}.ndjson").open("wb") as log:
                log.writelines(content)
        report(name, logs, sites / str(number))
    command = [TOOLS / "tpreport", "run", "-o", logs, "--target", "sm_90", "--", sys.executable, "-c", MILLION]
    subprocess.run(command, cwd=PROGRAMS, check=True, capture_output=True)
    report("1,000,000 launches, no two alike", logs, sites / "million")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder), Path(sys.argv[2] if sys.argv[2:] else folder))
