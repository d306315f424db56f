"""A script's tensors."""

import os
import shutil

import torch
from helpers import Page, by_name, cli, page_of, records, write_records
from script_tools import made, scripts

import tpreport


def test_views_are_rebuilt_with_their_data(recorded, site_of):
    logs = recorded("zoo.py", "sm_90")
    site, run = site_of(logs), tpreport.read(logs)
    for name in ("strided_copy", "overlapping_views", "fp8_noise", "gather_rows"):
        for launch in by_name(run.kernels)[name].launches:
            [script] = scripts(site, f"{name}-{launch.call.variant[:8]}")
            values = made(script)
            for path, recorded_tensor in launch.call.tensors().items():
                tensor = values[path]
                assert (tensor.stride(), tensor.storage_offset()) == (recorded_tensor.strides, recorded_tensor.offset)
                assert torch.equal(
                    tensor.double(), tpreport.load_tensor(run.blobs[launch.data[path].blob].path).double()
                )
    overlap = made(scripts(site, "overlapping_views-*")[0])
    assert overlap["tail_ptr"].data_ptr() == overlap["whole_ptr"].data_ptr() + 512
    assert 4 in [made(script)["x_ptr"].data_ptr() % 16 for script in scripts(site, "add-*")]
    assert made(scripts(site, "host_descriptor_copy-*")[0])["source"].block_shape == [32, 32]


def test_data_falls_back_to_statistics_and_then_to_safe_values(recorded, tmp_path):
    logs = recorded("zoo.py", "sm_90")
    tpreport.build(logs, tmp_path / "statistics", kernels="gather_rows", blobs=False)
    assert not (tmp_path / "statistics/blobs").exists()
    [launch] = tpreport.read(logs, kernels="gather_rows").kernels[0].launches
    for path, tensor in made(scripts(tmp_path / "statistics")[0]).items():
        if path in launch.data:
            assert launch.data[path].min <= tensor.min() < tensor.max() <= launch.data[path].max
    write_records(
        tmp_path / "log", [item for item in records(logs) if isinstance(item, list) or item.get("type") != "data"]
    )
    tpreport.build(tmp_path / "log", tmp_path / "bare", kernels="gather_rows")
    [script] = scripts(tmp_path / "bare")
    first, second = made(script), made(script)
    assert (
        not first["index_ptr"].any()
        and first["table_ptr"].any()
        and torch.equal(first["table_ptr"], second["table_ptr"])
    )
    assert "# Data:     synthetic" in script.read_text() and "def saved" not in script.read_text()


def test_missing_corrupt_and_surplus_blobs_are_marked(recorded, tmp_path):
    logs = shutil.copytree(recorded("small.py", "sm_90"), tmp_path / "moved")
    run = tpreport.read(logs, kernels="add")
    data = next(iter(run.kernels[0].launches)).data
    os.remove(run.blobs[data["x_ptr"].blob].path)
    with open(run.blobs[data["y_ptr"].blob].path, "ab") as file:
        file.write(b"x")
    assert "2 tensor blobs are missing or corrupt" in cli("build", logs, "-o", tmp_path / "site").stderr
    text = Page(page_of(tmp_path / "site", "add")).text
    assert "# The blob of `x_ptr` is missing" in text and "# The blob of `y_ptr` is corrupt" in text
    built = tpreport.build(logs, tmp_path / "site", blob_budget=10_000)
    assert 0 < built.tensor_bytes <= 10_000 and "--blob-budget" in built.warnings[-1]


def test_the_bundle_stands_alone(recorded, site_of, tmp_path, capsys):
    [bundle] = (site_of(recorded("small.py", "sm_90")) / "reproducers").glob("activate-*.zip")
    shutil.unpack_archive(bundle, tmp_path)
    [blob] = (tmp_path / "blobs").iterdir()
    assert torch.equal(made(scripts(tmp_path)[0])["x_ptr"], tpreport.load_tensor(blob))
    blob.unlink()
    made(scripts(tmp_path)[0])
    assert "is missing; its tensor is synthetic" in capsys.readouterr().out
