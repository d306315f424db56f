"""A compiled graph's call is one short line in the log, and its launches are still counted exactly."""

import json
import signal
import sys
from collections import Counter

from helpers import PROGRAMS, counts, execute, program, record, records

import tpreport

TWO_KERNELS = """
        @torch.library.custom_op("test::between", mutates_args=())
        def between(x: torch.Tensor) -> torch.Tensor:
            interfere()
            return x.clone()
        between.register_fake(torch.empty_like)
        step = torch.compile(lambda x: between(x.sin()).cos())
        x = torch.ones(8)
"""


def real_launches(logs):
    """Of the sine's kernel, then the cosine's."""
    kernels = sorted(tpreport.read(logs).kernels, key=lambda kernel: "cos" in kernel.name)
    return [[launch for launch in kernel.launches if not launch.call.trial] for kernel in kernels]


def test_counts_equal_the_drivers_whatever_shape_the_graph_has(tmp_path):
    result = record(tmp_path, PROGRAMS / "counted.py", PROGRAMS / "graph_shapes.py")
    *_, compiled_frames, driver = result.stdout.splitlines()
    run = tpreport.read(tmp_path)
    ours = Counter()
    for kernel in run.kernels:
        ours[kernel.name] += len(kernel.launches)
    assert ours == json.loads(driver)
    assert not run.notes
    assert int(compiled_frames) == 7  # the program's six, one of them in two parts, and none of the recorder's
    assert sum(isinstance(one, dict) and one.get("type") == "sequence" for one in records(tmp_path)) >= 6
    [dynamic] = [kernel for kernel in run.kernels if "exp" in kernel.name]
    sizes = [launch.call.tensors()["in_ptr0"].shape[0] for launch in dynamic.launches if not launch.call.trial]
    assert sizes == [50, 3050, 50, 3050, 50, 3050, 50]


def test_a_step_of_many_blocks_takes_a_few_bytes_from_any_call_site(tmp_path):
    script = program(
        tmp_path,
        """
        import glob
        class Block(torch.nn.Module):
            def __init__(self):
                super().__init__()
                self.norm, self.linear = torch.nn.LayerNorm(16), torch.nn.Linear(16, 16, bias=False)
            def forward(self, x):
                return x + self.linear(self.norm(x)).tanh()
        model = torch.compile(torch.nn.Sequential(*[Block() for _ in range(24)]))
        size = lambda: sum(map(os.path.getsize, glob.glob(sys.argv[1] + "/*")))
        def step():
            model(torch.randn(4, 16)).sum().backward()
        for _ in range(3):
            step()  # warming up
        before = size()
        for _ in range(40):
            step()  # training
        print((size() - before) / 40)
    """,
    )
    result = record(tmp_path / "logs", script, tmp_path / "logs")
    assert float(result.stdout) < 200
    run = tpreport.read(tmp_path / "logs")
    lines = Counter()
    for launch in (one for kernel in run.kernels for one in kernel.launches if not one.call.trial):
        stack = run.stacks[launch.call.stack]
        assert any(frame.name == "call" for frame in stack)
        lines[next(frame.code for frame in stack if frame.code.startswith("step()"))] += 1
    per_step = lines["step()  # warming up"] // 3
    assert per_step > 50
    assert lines == {"step()  # warming up": 3 * per_step, "step()  # training": 40 * per_step}


def test_a_call_that_raises_counts_only_what_it_launched(tmp_path):
    text = """
        for turn in range(8):
            interfere = lambda: 1 / (turn - 5)
            try:
                step(x)
            except ZeroDivisionError:
                pass
    """
    record(tmp_path / "logs", program(tmp_path, TWO_KERNELS + text))
    assert [len(launches) for launches in real_launches(tmp_path / "logs")] == [8, 7]
    assert any(isinstance(one, dict) and one.get("type") == "cut" for one in records(tmp_path / "logs"))


def test_a_kill_loses_no_call_that_was_made(tmp_path):
    text = """
        interfere = lambda: None
        for turn in range(50):
            step(x)
        os.kill(os.getpid(), 9)
    """
    record(tmp_path / "logs", program(tmp_path, TWO_KERNELS + text), status=-signal.SIGKILL)
    assert [len(launches) for launches in real_launches(tmp_path / "logs")] == [50, 50]


def test_a_long_job_is_counted_whole_and_keeps_its_numbering(tmp_path):
    text = """
        interfere = lambda: None
        for turn in range(5):
            step(x)
    """
    record(tmp_path / "logs", program(tmp_path, TWO_KERNELS + text))
    [log] = [path for path in (tmp_path / "logs").iterdir() if '"sequence"' in path.read_text()]
    before = counts(tpreport.read(log))
    run_id, micros = [one for one in records(log.parent, log.name) if isinstance(one, list)][-1]
    with log.open("a") as file:
        file.writelines(f"[{run_id},{micros + turn}]\n" for turn in range(1, 60_001))
    for kernel in tpreport.read(log).kernels:
        total = before[kernel.name][1] + 60_000
        assert len(list(kernel.launches.runs())) < total / 2
        assert [launch.number for launch in kernel.launches] == list(range(total))
    built = tpreport.build(log, tmp_path / "site")
    assert [kernel.launches - kernel.trial_launches for kernel in built.report.kernels] == [60_005, 60_005]


def test_inductors_settings_are_those_of_an_unrecorded_run(tmp_path):
    script = program(
        tmp_path,
        """
        import torch._inductor.config, torch._inductor.runtime.triton_heuristics
        for name, value in torch._inductor.config.save_config_portable().items():
            print(name, sorted(value) if isinstance(value, set) else value)
        print([name for name in os.environ if name.startswith(("TORCH", "TRITON"))])
    """,
    )
    plain = execute(sys.executable, script).stdout
    assert "use_static_" in plain
    assert record(tmp_path / "logs", script, options=[]).stdout == plain
