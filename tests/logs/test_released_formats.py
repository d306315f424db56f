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
