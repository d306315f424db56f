"""Saved tensors."""

import os

import pytest
import torch

import tpreport


def test_blobs_once_per_signature_within_limit_and_quota(run_python):
    run, result = run_python("""
        with tpreport.record(logs, target="sm_90", blobs=True, blob_limit=2_000_000, blob_quota=1_300_000):
            for size in (1024, 1024, 300_000, 600_000, 400_000, 2048):
                x = torch.randn(size, generator=torch.Generator().manual_seed(size))
                launch(size)
    """)
    blobs = [launch.data and launch.data["x_ptr"].blob for launch in run.kernels[0].launches]
    assert list(map(bool, blobs)) == [True, False, True, False, False, False]
    assert sorted(blob.suffix for blob in run.blobs.values()) == [".bin", ".bin.gz"]
    assert result.stderr.count("tpreport:") == 2
    path = run.blobs[blobs[2]].path
    assert torch.equal(
        tpreport.load_tensor(path), torch.randn(300_000, generator=torch.Generator().manual_seed(300_000))
    )
    from tritonparse.tools.load_tensor import load_tensor

    assert torch.equal(load_tensor(path), tpreport.load_tensor(path))
    os.replace(run.blobs[blobs[0]].path, path)
    with pytest.raises(tpreport.TpreportError, match="do not match its hash"):
        tpreport.load_tensor(path)
