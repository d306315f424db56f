"""Tensor statistics."""

import pytest
import torch


def test_statistics_of_awkward_tensors(run_python):
    run, result = run_python("""
        import warnings
        @triton.jit
        def look(x):
            pass

        nan, inf = float("nan"), float("inf")
        tensors = [
            torch.tensor([1, 5]).to(torch.uint32),
            torch.tensor([-2.0, 4]).to(torch.float8_e5m2),
            torch.tensor([True, False]),
            torch.empty(0),
            torch.tensor([3.0]),
            torch.full((4,), nan),
            torch.tensor([1, nan, inf, 3]),
            torch.arange(6e6, dtype=torch.float64).reshape(2000, -1).T,
            torch.ones(2, requires_grad=True),
        ]
        with tpreport.record(logs, target="sm_90", statistics=True):
            look[(1,)](x)
            warnings.simplefilter("error")
            for tensor in tensors:
                look[(1,)](tensor)
                tensor.detach().zero_()
    """)
    found = [launch.data["x"] for launch in run.kernels[0].launches][1:]
    assert [(data.min, data.max, data.nans, data.infs) for data in found] == [
        (1, 5, 0, 0),
        (-2, 4, 0, 0),
        (0, 1, 0, 0),
        (None, None, None, None),
        (3, 3, 0, 0),
        (None, None, 4, 0),
        (1, 3, 1, 1),
        (0, 6e6 - 1, 0, 0),
        (1, 1, 0, 0),
    ]
    large = torch.arange(6e6, dtype=torch.float64)
    assert (found[7].mean, found[7].std) == pytest.approx((large.mean().item(), large.std().item()))
    assert (found[6].mean, found[4].std) == (2, None)
    assert "tpreport:" not in result.stderr
