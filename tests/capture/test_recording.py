"""The real JIT and compiler, under --target."""

import json
import os
import signal
import sys

import pytest
import torch
import triton
from helpers import PROGRAMS, Page, by_name, cli, counts, execute, page_of, program, record, records, report

import tpreport
from tpreport.model.values import show

ADD = """
        from zoo import add
        x = torch.zeros(1024)
        def launch(n=1024): add[(4,)](x, x, x, n, BLOCK=256)"""


def run_python(tmp_path, text, **options):
    """Runs a script that records by itself into sys.argv[1]."""
    result = execute(sys.executable, program(tmp_path, ADD + text), tmp_path / "logs", **options)
    return tpreport.read(tmp_path / "logs"), result


def test_every_kind_of_argument(recorded):
    run = tpreport.read(recorded("zoo.py", "sm_90"))
    assert not run.notes and not run.skipped_records
    calls = {kernel.name: [launch.call for launch in kernel.launches] for kernel in run.kernels}
    assert (len(calls), sum(map(len, calls.values()))) == (13, 27)
    shown = {name: {key: show(value) for key, value in found[0].arguments.items()} for name, found in calls.items()}
    assert shown["rich_constants"] == {
        "x_ptr": "float32[128]", "bias_ptr": "None", "out_ptr": "float32[128]", "floor": "-inf",
        "FN": "square", "DTYPE": "tl.float32", "MODE": "'<b>clamp</b>'",
    }  # fmt: skip
    assert shown["tuple_arguments"]["pointers"] == "(float32[128], float32[128])" and shown["fill"]["value"] == "nan"
    assert calls["host_descriptor_copy"][0].tensors()["source.base"].shape == (128, 32)
    views = [call.tensors()["x_ptr"] for call in calls["strided_copy"]]
    assert [(view.strides, view.offset) for view in views] == [((1, 32), 0), ((0, 1), 0), ((512, 2), 8)]
    assert [(t.storage, t.offset) for t in calls["overlapping_views"][0].tensors().values()] == [
        (0, 0),
        (0, 128),
        (1, 0),
    ]
    assert calls["add"][5].tensors()["x_ptr"].misalignment == 4
    assert [call.trial for call in calls["matmul"]] == [True, True, True, False] * 2


def test_a_dry_run_claims_no_timing_or_winner(recorded, site_of):
    logs = recorded("zoo.py", "sm_90")
    tunings = by_name(tpreport.read(logs).kernels)["matmul"].tunings
    assert [(tuning.winner, {trial.ms for trial in tuning.trials}) for tuning in tunings] == [(None, {None})] * 2
    text = Page(page_of(site_of(logs), "matmul")).text
    assert "launches did not run" in text and "there is no winner" in text


@pytest.mark.parametrize(
    ("kind", "status", "name", "words", "stages"),
    [
        ("frontend", 1, "mismatched_shapes", "incompatible dimensions at index 0: 32 and 64", set()),
        ("pass", 1, "unsupported_rounding", "Unsupported rounding mode", {"ttir", "ttgir"}),
        ("ptxas", 1, "bad_assembly", "PTXASError", {"ttir", "ttgir", "llir", "ptx"}),
        ("crash", -signal.SIGABRT, "overpacked", "ended while making LLVM IR", {"ttir", "ttgir"}),
        (
            "shared-memory",
            1,
            "oversized_tiles",
            "393,216 bytes of shared memory; sm_90 allows 232,448",
            {"ttir", "ttgir", "llir", "ptx"},
        ),
        ("killed", -signal.SIGKILL, "scatter", "killed by SIGKILL", {"ttir", "ttgir", "llir", "ptx"}),
    ],
)
def test_failures(kind, status, name, words, stages, recorded):
    kernels = report(recorded("failures.py", "sm_90", kind, status=status))["kernels"]
    [(kernel, finding)] = [
        (kernel, finding) for kernel in kernels for finding in kernel["findings"] if finding["severity"] == "error"
    ]
    assert kernel is kernels[0] and kernel["name"] == name and words in finding["message"]
    assert set(kernel["variants"][0]["stages"]) - {"source"} == stages
    assert kernel["launches"] == (2 if kind == "killed" else 0)


def test_inductor_cold_and_warm_with_compile_workers(tmp_path):
    settings = {"TORCHINDUCTOR_CACHE_DIR": tmp_path / "inductor", "TORCHINDUCTOR_COMPILE_THREADS": 2}
    for state in ("cold", "warm"):
        record(tmp_path / state, PROGRAMS / "compiled_model.py", env=settings)
        run = tpreport.read(tmp_path / state)
        assert run.kernels and not run.notes
        for kernel in run.kernels:
            assert sum(not launch.call.trial for launch in kernel.launches) == 3
            assert all(variant.definitions[0].scope and variant.registers for variant in kernel.variants)
        assert "max2" in {one.name for kernel in run.kernels for one in kernel.variants[0].definitions}


def test_start_late_stop_and_restore(tmp_path):
    run, _ = run_python(
        tmp_path,
        """
        from triton.compiler.compiler import ASTSource, CompiledKernel
        from triton.runtime.autotuner import Autotuner
        from tpreport.capture import patches, standin
        standin.install("sm_90", patches.Patches())
        def state():
            hooks = triton.knobs.runtime.launch_enter_hook, triton.knobs.compilation.listener
            return [dict(vars(kind)) for kind in (ASTSource, CompiledKernel, Autotuner)], dict(os.environ), list(sys.meta_path), hooks
        launch()
        before = state()
        recording = tpreport.record(sys.argv[1]).start()
        launch(); launch()
        recording.stop()
        assert state() == before
        launch()
    """,
    )
    assert counts(run) == {"add": (1, 2)}
    [variant] = run.kernels[0].variants
    assert "ld.global" in variant.stage("ptx") and variant.definitions[0].source.startswith("def add(")
    assert run.kernels[0].endings == []


def test_other_listeners_and_launch_metadata_keep_working(tmp_path):
    run, result = run_python(
        tmp_path,
        """
        from zoo import fill
        triton.knobs.compilation.listener = lambda **event: print("compiled", event["src"].name)
        triton.knobs.runtime.launch_enter_hook = lambda metadata: print(metadata.get()["name"])
        with tpreport.record(sys.argv[1], target="sm_90"):
            fill[(1,)](x, 1.0, N=128)
    """,
    )
    assert result.stdout == "compiled fill\nfill [n=128]\n" and counts(run) == {"fill": (1, 1)}


def test_threads_fork_and_spawn_record_each_launch_once(tmp_path):
    run, _ = run_python(
        tmp_path,
        """
        import multiprocessing, threading
        def many():
            for n in range(200): launch(16 * (n + 1))
        if __name__ == "__main__":
            with tpreport.record(sys.argv[1], target="sm_90"):
                launch()
                workers = [multiprocessing.get_context(way).Process(target=many) for way in ("fork", "spawn") * 2]
                workers += [threading.Thread(target=many) for _ in range(4)]
                [worker.start() for worker in workers]
                [worker.join() for worker in workers]
    """,
    )
    assert counts(run) == {"add": (1, 1601)} and run.skipped_records == 0
    assert len(run.processes) == 5 and run.kernels[0].endings == []


def test_a_recording_inside_a_run_into_the_same_folder(tmp_path):
    script = program(
        tmp_path,
        ADD
        + """
        launch()
        with tpreport.record(sys.argv[1]): launch()
        launch()
    """,
    )
    record(tmp_path / "logs", script, tmp_path / "logs")
    assert counts(tpreport.read(tmp_path / "logs")) == {"add": (1, 3)}


def test_repeats_are_small_and_memory_stays_flat(tmp_path):
    run, result = run_python(
        tmp_path,
        """
        import pathlib
        size = lambda: sum(path.stat().st_size for path in pathlib.Path(sys.argv[1]).iterdir())
        with tpreport.record(sys.argv[1], target="sm_90"):
            launch()
            start = size()
            for _ in range(1000): launch()
            print((size() - start) / 1000)
            for round in range(3):
                most = 0
                for n in range(40_000):
                    launch(16 * (round * 40_000 + n + 1))
                    most = max(most, sys.getallocatedblocks()) if n % 1000 == 0 else most
                print(most)
    """,
    )
    per_launch, first, _, last = map(float, result.stdout.split())
    assert per_launch <= 40 and last - first < 10_000
    assert [launch.call.arguments["n"].value for launch in run.kernels[0].launches][1001:] == list(
        range(16, 16 * 120_001, 16)
    )


def test_a_full_disk_gives_one_warning(tmp_path):
    script = program(
        tmp_path,
        ADD
        + """
        import resource
        with tpreport.record(sys.argv[1], target="sm_90"):
            launch()
            resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
            for _ in range(20_000): launch()
        print("finished")
    """,
    )
    result = execute(sys.executable, script, tmp_path / "logs")
    assert result.stdout == "finished\n" and result.stderr.count("tpreport:") == 1
    assert 1000 < len(tpreport.read(tmp_path / "logs").kernels[0].launches) < 20_000


def test_an_argument_that_cannot_be_described_does_not_raise(tmp_path):
    run, result = run_python(
        tmp_path,
        """
        class Hostile(torch.Tensor):
            def stride(self, *args): raise RuntimeError("no")
        with tpreport.record(sys.argv[1], target="sm_90"):
            add[(4,)](x.as_subclass(Hostile), x, x, 1024, BLOCK=256)
            launch()
    """,
    )
    assert "A launch could not be recorded" in result.stderr and counts(run) == {"add": (1, 1)} and len(run.notes) == 1


def test_triton_kernels_types(tmp_path):
    (tmp_path / "triton_kernels.py").write_text(
        "from dataclasses import dataclass\n"
        "@dataclass\nclass StridedLayout: initial_shape: list\n"
        "@dataclass\nclass Storage:\n    data: object\n    layout: object\n"
        "@dataclass\nclass Tensor:\n    storage: Storage\n    dtype: object\n"
        "    def data_ptr(self): return self.storage.data.data_ptr()\n"
    )
    run, _ = run_python(
        tmp_path,
        """
        from triton_kernels import *
        with tpreport.record(sys.argv[1], target="sm_90", blobs=True):
            add[(4,)](Tensor(Storage(x, StridedLayout([1024])), x.dtype), x, x, 1024, BLOCK=256)
    """,
    )
    [launch] = run.kernels[0].launches
    assert "layout=StridedLayout(initial_shape=[1024])" in show(launch.call.arguments["x_ptr"])
    assert launch.data["x_ptr.storage.data"].blob
    script = cli("reproduce", tmp_path / "logs", "-o", tmp_path / "out").stdout.strip()
    assert "'x_ptr': Tensor('float32', (1024,), (1,), storage=0, data=saved(" in (text := open(script).read())  # noqa: SIM115
    assert "triton_kernels" not in text


def test_statistics_of_awkward_tensors(tmp_path):
    run, result = run_python(
        tmp_path,
        """
        import warnings
        @triton.jit
        def look(x): pass
        nan, inf = float("nan"), float("inf")
        tensors = [torch.tensor([1, 5]).to(torch.uint32), torch.tensor([-2.0, 4]).to(torch.float8_e5m2), torch.tensor([True, False]),
                   torch.empty(0), torch.tensor([3.0]), torch.full((4,), nan), torch.tensor([1, nan, inf, 3]),
                   torch.arange(6e6, dtype=torch.float64).reshape(2000, -1).T, torch.ones(2, requires_grad=True)]
        with tpreport.record(sys.argv[1], target="sm_90", statistics=True):
            look[(1,)](x)
            warnings.simplefilter("error")
            for tensor in tensors:
                look[(1,)](tensor)
                tensor.detach().zero_()
    """,
    )
    found = [launch.data["x"] for launch in run.kernels[0].launches][1:]
    assert [(data.min, data.max, data.nans, data.infs) for data in found] == [
        (1, 5, 0, 0), (-2, 4, 0, 0), (0, 1, 0, 0), (None,) * 4, (3, 3, 0, 0), (None, None, 4, 0), (1, 3, 1, 1),
        (0, 6e6 - 1, 0, 0), (1, 1, 0, 0),
    ]  # fmt: skip
    large = torch.arange(6e6, dtype=torch.float64)
    assert (found[7].mean, found[7].std) == pytest.approx((large.mean().item(), large.std().item()))
    assert (found[6].mean, found[4].std) == (2, None) and "tpreport:" not in result.stderr


def test_blobs_once_per_signature_within_limit_and_quota(tmp_path):
    run, result = run_python(
        tmp_path,
        """
        with tpreport.record(sys.argv[1], target="sm_90", blobs=True, blob_limit=2_000_000, blob_quota=1_300_000):
            for size in (1024, 1024, 300_000, 600_000, 400_000, 2048):
                x = torch.randn(size, generator=torch.Generator().manual_seed(size))
                launch(size)
    """,
    )
    blobs = [launch.data and launch.data["x_ptr"].blob for launch in run.kernels[0].launches]
    assert list(map(bool, blobs)) == [True, False, True, False, False, False]
    assert (
        sorted(blob.suffix for blob in run.blobs.values()) == [".bin", ".bin.gz"]
        and result.stderr.count("tpreport:") == 2
    )
    path = run.blobs[blobs[2]].path
    assert torch.equal(
        tpreport.load_tensor(path), torch.randn(300_000, generator=torch.Generator().manual_seed(300_000))
    )
    from tritonparse.tools.load_tensor import load_tensor

    assert torch.equal(load_tensor(path), tpreport.load_tensor(path))
    os.replace(run.blobs[blobs[0]].path, path)
    with pytest.raises(tpreport.TpreportError, match="do not match its hash"):
        tpreport.load_tensor(path)


def test_options_and_tritonparse_variables(tmp_path):
    variables = {
        "TRITON_TRACE": tmp_path / "logs",
        "TRITONPARSE_KERNEL_ALLOWLIST": "act*,none",
        "TRITONPARSE_DUMP_SASS": 1,
    }
    variables |= {"MY_TOKEN": "hunter2", "TRITON_DISABLE_LINE_INFO": 0}
    cli("run", "--target", "sm_80", "--compilations-only", "--", sys.executable, PROGRAMS / "small.py", env=variables)
    run = tpreport.read(tmp_path / "logs")
    assert counts(run) == {"activate": (1, 0)}
    [variant] = run.kernels[0].variants
    assert "LDG" in variant.stage("sass") and variant.environment["TRITON_DISABLE_LINE_INFO"] == "false"
    assert "hunter2" not in json.dumps(records(tmp_path / "logs"))


def test_interpreter_mode_is_explained(tmp_path):
    record(tmp_path / "logs", "-c", "import triton", options=[], env={"TRITON_INTERPRET": 1})
    assert "TRITON_INTERPRET=1" in cli("info", tmp_path / "logs", status=2).stderr


def test_an_old_triton_is_refused_by_name(monkeypatch, tmp_path):
    monkeypatch.setattr(triton, "__version__", "3.3.1")
    with pytest.raises(tpreport.TpreportError, match=r"3\.4 or newer, not 3\.3\.1"):
        tpreport.record(tmp_path).start()


def test_only_failures_that_the_autotuner_survives_are_notes(tmp_path):
    script = program(
        tmp_path,
        """
        tuned = triton.autotune([triton.Config({"N": 32}), triton.Config({"N": 64})], key=[])
        @tuned
        @triton.jit
        def picky(x, N: tl.constexpr): tl.static_assert(N == 64)
        @tuned
        @triton.jit
        def wrong(x, N: tl.constexpr): tl.store(x + tl.arange(0, N), undefined)
        picky[(1,)](torch.zeros(64))
        wrong[(1,)](torch.zeros(64))
    """,
    )
    record(tmp_path / "logs", script, status=1)
    found = {
        k["name"]: [(f["rule"], f["severity"]) for f in k["findings"]] for k in report(tmp_path / "logs")["kernels"]
    }
    assert found == {"picky": [("failed", "info")], "wrong": [("failed", "error")]}
