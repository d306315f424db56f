"""Saved tensors."""

import os
from pathlib import Path

import pytest
import torch
from helpers import Page, page_of
from script_tools import made, scripts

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


VIEWS = """
    x = torch.arange(1.0, 1025.0)
    x.owner = "private-attribute"
    grid = x.view(8, 128)
    with tpreport.record(logs, target="sm_90", blobs=True, blob_storages={whole}):
        add[(1,)](x[16:32], grid[:, :64], grid[:, 48:80:2].T[None].expand(3, 16, 8), 16, BLOCK=256)
"""


@pytest.mark.parametrize("extent", ["view", "storage"])
def test_a_blob_holds_only_the_view_unless_asked(extent, run_python, tmp_path):
    run, _ = run_python(VIEWS.format(whole=extent == "storage"))
    [launch] = run.kernels[0].launches
    tpreport.build(tmp_path / "logs", tmp_path / "site")
    [script] = scripts(tmp_path / "site")
    rebuilt = made(script)
    original = torch.arange(1.0, 1025.0)
    for path, recorded in launch.call.tensors().items():
        view = original.as_strided(recorded.shape, recorded.strides, recorded.offset)
        file = Path(run.blobs[launch.data[path].blob].path)
        stored = torch.empty(0).set_(tpreport.load_tensor(file).untyped_storage())
        assert launch.data[path].blob_extent == extent
        assert set(stored.tolist()) - {0} == set((view if extent == "view" else original).flatten().tolist())
        assert b"private-attribute" not in file.read_bytes() and os.fsencode(tmp_path) not in file.read_bytes()
        assert torch.equal(rebuilt[path], view)
        assert (rebuilt[path].stride(), rebuilt[path].storage_offset()) == (recorded.strides, recorded.offset)
    storage = torch.empty(0).set_(rebuilt["x_ptr"].untyped_storage())
    assert torch.equal(storage, original) == (extent == "storage")
    assert ("views alone" if extent == "view" else "of whole storages") in script.read_text()
    assert ("view only" if extent == "view" else "whole storage") in Page(page_of(tmp_path / "site", "add")).text
