"""What is recorded of a launch's arguments."""

from pathlib import Path

from helpers import cli, counts

import tpreport
from tpreport.model.values import show


def test_every_kind_of_argument(recorded):
    run = tpreport.read(recorded("zoo.py", "sm_90"))
    assert not run.notes
    assert not run.skipped_records
    calls = {kernel.name: [launch.call for launch in kernel.launches] for kernel in run.kernels}
    assert (len(calls), sum(map(len, calls.values()))) == (13, 27)
    shown = {name: {key: show(value) for key, value in found[0].arguments.items()} for name, found in calls.items()}
    assert shown["rich_constants"] == {
        "x_ptr": "float32[128]",
        "bias_ptr": "None",
        "out_ptr": "float32[128]",
        "floor": "-inf",
        "FN": "square",
        "DTYPE": "tl.float32",
        "MODE": "'<b>clamp</b>'",
    }
    assert shown["tuple_arguments"]["pointers"] == "(float32[128], float32[128])"
    assert shown["fill"]["value"] == "nan"
    assert calls["host_descriptor_copy"][0].tensors()["source.base"].shape == (128, 32)
    views = [call.tensors()["x_ptr"] for call in calls["strided_copy"]]
    assert [(view.strides, view.offset) for view in views] == [((1, 32), 0), ((0, 1), 0), ((512, 2), 8)]
    overlapping = calls["overlapping_views"][0].tensors().values()
    assert [(view.storage, view.offset) for view in overlapping] == [(0, 0), (0, 128), (1, 0)]
    assert calls["add"][5].tensors()["x_ptr"].misalignment == 4
    assert [call.trial for call in calls["matmul"]] == [True, True, True, False] * 2


def test_an_argument_that_cannot_be_described_does_not_raise(run_python):
    run, result = run_python("""
        class Hostile(torch.Tensor):
            def stride(self, *args):
                raise RuntimeError("no")

        with tpreport.record(logs, target="sm_90"):
            add[(4,)](x.as_subclass(Hostile), x, x, 1024, BLOCK=256)
            launch()
    """)
    assert "A launch could not be recorded" in result.stderr
    assert counts(run) == {"add": (1, 1)}
    assert len(run.notes) == 1


def test_triton_kernels_types(run_python, tmp_path):
    (tmp_path / "triton_kernels.py").write_text(
        "from dataclasses import dataclass\n"
        "@dataclass\nclass StridedLayout: initial_shape: list\n"
        "@dataclass\nclass Storage:\n    data: object\n    layout: object\n"
        "@dataclass\nclass Tensor:\n    storage: Storage\n    dtype: object\n"
        "    def data_ptr(self): return self.storage.data.data_ptr()\n"
    )
    run, _ = run_python("""
        from triton_kernels import *
        with tpreport.record(logs, target="sm_90", blobs=True):
            add[(4,)](Tensor(Storage(x, StridedLayout([1024])), x.dtype), x, x, 1024, BLOCK=256)
    """)
    [launch] = run.kernels[0].launches
    assert "layout=StridedLayout(initial_shape=[1024])" in show(launch.call.arguments["x_ptr"])
    assert launch.data["x_ptr.storage.data"].blob
    script = cli("reproduce", tmp_path / "logs", "-o", tmp_path / "out").stdout.strip()
    text = Path(script).read_text()
    assert "'x_ptr': Tensor('float32', (1024,), (1,), storage=0, data=saved(" in text
    assert "triton_kernels" not in text


def test_a_storage_of_another_size_at_the_same_address(run_python):
    run, _ = run_python("""
        memory = bytearray(8192)
        with tpreport.record(logs, target="sm_90"):
            for count in (1024, 2048, 1024):
                x = torch.frombuffer(memory, dtype=torch.float32, count=count)[:1024]
                launch()
    """)
    assert [launch.call.tensors()["x_ptr"].storage_bytes for launch in run.kernels[0].launches] == [4096, 8192, 4096]


def test_only_what_a_pointer_object_passes_is_recorded(run_python):
    run, _ = run_python("""
        class Handle:
            def __init__(self):
                self.weights, self.data, self.dtype, self.token = torch.ones(3), x, x.dtype, "private"

            def data_ptr(self):
                return self.data.data_ptr()

        with tpreport.record(logs, target="sm_90", blobs=True):
            add[(4,)](Handle(), x, x, 1024, BLOCK=256)
    """)
    [launch] = run.kernels[0].launches
    assert show(launch.call.arguments["x_ptr"]) == "Handle(data=float32[1024], dtype=torch.float32)"
    assert set(launch.data) == {"x_ptr.data", "y_ptr", "out_ptr"}
