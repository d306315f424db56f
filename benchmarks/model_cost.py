"""What recording adds to a training step, beside tritonparse. Needs a GPU, transformers and liger-kernel.

python benchmarks/model_cost.py [--layers N] [MODEL...]

It first checks each model on a cold and a warm cache: launches against torch.profiler, and results against an
unrecorded run. Then unrecorded and recorded processes stay alive side by side and take turns, so that a drift in the
machine's speed touches all alike.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

PROGRAMS = Path(__file__).parent.parent / "tests/programs"
MODELS = ("encoder", "encoder-graphs", "llama-compiled", "llama-liger")
TPREPORT = [sys.executable, "-m", "tpreport"]
PEER = """
import runpy, sys, tritonparse.structured_logging as logging
logging.init(sys.argv[1], enable_trace_launch=True)
sys.argv = sys.argv[2:]
runpy.run_path(sys.argv[0], run_name="__main__")
"""
COPIES = 3  # of each timed process: two processes of one program differ by a few percent
ROUNDS = 25
SECONDS_PER_TURN = 0.06
CORES = 4
ANSWER = re.compile(r"[0-9a-f.]+\n")  # a digest or a time; libraries print other things


class Process:
    """One run of training.py, under a recorder or under none."""

    def __init__(self, recorder: str, program: list[str], cache: Path, takes_turns: bool = False) -> None:
        self.recorder = recorder
        self.logs = Path(tempfile.mkdtemp(dir=cache.parent))
        self.times: list[float] = []
        starts = {
            "none": [sys.executable],
            "tpreport": [*TPREPORT, "run", "-o", str(self.logs), "--", sys.executable],
            "tritonparse": [sys.executable, "-c", PEER, str(self.logs)],
        }
        variables = {"TORCHINDUCTOR_CACHE_DIR": str(cache), "TAKE_TURNS": "1" if takes_turns else ""}
        variables |= {"TRITON_CACHE_DIR": str(cache / "triton"), "TORCHINDUCTOR_COMPILE_THREADS": str(CORES)}
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(
            starts[recorder] + program, env=os.environ | variables, stdin=pipe, stdout=pipe, text=True
        )

    def answer(self) -> str:
        """Empty if the process has ended."""
        assert self._child.stdout
        return next((line.strip() for line in self._child.stdout if ANSWER.fullmatch(line)), "")

    def train(self, steps: int) -> float:
        print(steps, file=self._child.stdin, flush=True)
        return float(self.answer())

    def finish(self) -> list[str]:
        """The lines that it has yet to print."""
        return self._child.communicate()[0].splitlines()

    def log_bytes(self) -> int:
        return sum(path.stat().st_size for path in self.logs.iterdir())

    def launches(self) -> Counter[str]:
        report = json.loads(subprocess.check_output([*TPREPORT, "info", "--json", str(self.logs)]))
        counts: Counter[str] = Counter()
        for kernel in report["kernels"]:
            counts[kernel["name"]] += kernel["launches"]
        return +counts


@dataclass
class Model:
    name: str
    checks: list[str] = field(default_factory=list)
    timed: list[Process] = field(default_factory=list)


def prepare(name: str, layers: str, folder: Path) -> Model:
    """Each of two caches is filled by one kind of run and then used by the other, so both get the same configs."""
    model = Model(name)
    program = [str(PROGRAMS / "training.py"), name, layers]
    profiled = [str(PROGRAMS / "profiled.py"), *program]
    plain_cache, recorded_cache, peer_cache = (folder / f"{name}-{number}" for number in range(3))
    peer = Process("tritonparse", program, peer_cache, takes_turns=True)
    plain_cold, cold = Process("none", program, plain_cache), Process("tpreport", profiled, recorded_cache)
    plain_cold_output, cold_output = plain_cold.finish(), cold.finish()
    plain_warm, warm = Process("none", program, recorded_cache), Process("tpreport", profiled, plain_cache)
    for recorder in ("none", "tpreport") * COPIES:
        model.timed.append(Process(recorder, program, plain_cache, takes_turns=True))
    model.timed.append(peer)
    model.checks.append(f"cold: {check(cold, cold_output, plain_warm.finish())}")
    model.checks.append(f"warm: {check(warm, warm.finish(), plain_cold_output)}")
    digests = {process: process.answer() for process in model.timed}
    model.timed = [process for process in model.timed if digests[process]]
    if len({digests[process] for process in model.timed if process.recorder == "none"}) > 1:
        model.checks.append("unrecorded runs differ from each other")
    return model


def check(recorded: Process, output: list[str], unrecorded_output: list[str]) -> str:
    *_, digest, profile = output
    ours, profilers = recorded.launches(), Counter(json.loads(profile))
    counts = "equal" if ours == profilers else f"DIFFER by {ours - profilers} and {profilers - ours} from"
    bits = "equal" if digest == unrecorded_output[-1] else "DIFFER"
    return f"{ours.total():,} launches of {len(ours)} names {counts} the profiler's; results {bits}"


def measure(model: Model) -> None:
    recorded = next(process for process in model.timed if process.recorder == "tpreport")
    step_ms, *_ = [process.train(3) for process in model.timed]
    steps = max(1, round(SECONDS_PER_TURN * 1e3 / step_ms))
    bytes_before, launches_before = recorded.log_bytes(), recorded.launches().total()
    for _ in range(ROUNDS):
        for process in model.timed:
            process.times.append(process.train(steps))
    step_bytes = (recorded.log_bytes() - bytes_before) / (ROUNDS * steps)
    launches = (recorded.launches().total() - launches_before) / (ROUNDS * steps)
    print(f"{model.name}: {launches:g} launches and {step_bytes:.0f} bytes a step", *model.checks, sep="\n  ")
    plain = statistics.mean(medians(model, "none"))
    for recorder in dict.fromkeys(process.recorder for process in model.timed):
        each = medians(model, recorder)
        ms = statistics.mean(each)
        added = f"{ms / plain - 1:+.1%}, {(ms - plain) / launches * 1e3:+.1f} us a launch"
        print(f"  {recorder}: {ms:.2f} ms ({added}); processes {[round(one, 2) for one in each]}", flush=True)
    for process in model.timed:
        process.finish()


def medians(model: Model, recorder: str) -> list[float]:
    return [statistics.median(process.times) for process in model.timed if process.recorder == recorder]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--layers", default="0", help="in place of each model's own number")
    parser.add_argument("models", nargs="*", default=MODELS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        with ThreadPoolExecutor() as pool:
            prepared = [pool.submit(prepare, name, options.layers, Path(folder)) for name in options.models]
        for model in prepared:
            measure(model.result())


if __name__ == "__main__":
    main()
