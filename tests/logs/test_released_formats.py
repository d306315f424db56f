"""Logs that a released tpreport wrote open whole."""

from helpers import FIXTURES, by_name, counts

import tpreport
from tpreport.model import Scalar


def test_format_1_opens_whole():
    """Written by the first release. Never regenerate it."""
    run = tpreport.read(FIXTURES / "format-1")
    kernels = by_name(run.kernels)
    assert counts(run) == {"add_bias": (1, 0), "centre": (1, 1), "matmul": (3, 13), "scale": (3, 3)}
    assert run.skipped_records == 0
    assert kernels["add_bias"].variants[0].error.source_line == ("/tmp/example/program.py", 55)
    assert [trial.config["BM"] for trial in kernels["matmul"].tunings[0].trials] == ["32", "64", "128"]
    assert [one.name for one in kernels["matmul"].variants[0].definitions] == ["matmul", "leaky_relu"]
    assert "v_mfma" in kernels["matmul"].variants[0].stage("amdgcn")
    launch = list(kernels["scale"].launches)[1]
    assert (launch.call.grid, launch.call.arguments["n"], launch.call.arguments["factor"]) == (
        (4, 1, 1),
        Scalar.of(1000),
        Scalar.of(0.5),
    )
    tensor = tpreport.load_tensor(run.blobs[launch.data["x_ptr"].blob].path)
    assert tensor.shape == launch.call.tensors()["x_ptr"].shape == (1024,)
    assert launch.data["x_ptr"].max == tensor.max().item()


def test_format_2_opens_whole():
    """It has a sequence that was moved and cut short, replays, and thinned launches. Never regenerate it."""
    run = tpreport.read(FIXTURES / "format-2")
    kernels = by_name(run.kernels)
    first, second = "triton_poi_fused_abs_check_0", "triton_poi_fused_neg_1"
    assert counts(run) == {"scale": (1, 28_004), first: (1, 6), second: (1, 5)}
    assert run.skipped_records == 0
    callers = [run.stacks[launch.call.stack][0].line for launch in kernels[first].launches]
    assert callers == [40, 40, 40, 40, 41, 44]
    calls = [launch.call for launch in kernels["scale"].launches]
    assert [call.arguments["factor"].value for call in calls[:5]] == [0.5, 2.0, 2.0, 2.0, 1.0]
    assert [call.replayed for call in calls[:5]] == [False, True, True, True, False]
    assert sum(call.thinned for call in calls) == 8656
    assert calls[-1].tensors()["x"].shape == (8,)
    assert ".entry" in kernels[second].variants[0].stage("ptx")
