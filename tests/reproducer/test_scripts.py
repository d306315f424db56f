import ast
import json
import os
import runpy
import shutil

import pytest
import torch
from helpers import Page, by_name, cli, page_of, records, run_scripts, write_records

import tpreport


def scripts(site, pattern="*"):
    return sorted((site / "reproducers").glob(f"{pattern}.py"))


def made(script):
    """The arguments that a script would launch with, made on the CPU."""
    names = runpy.run_path(str(script))
    return dict(zip(names["arguments"](), names["allocate"](names["arguments"](), "cpu")[0]))


@pytest.mark.parametrize("target", ["sm_90", "gfx942"])
@pytest.mark.parametrize("program", ["zoo.py", "awkward.py", "compiled_model.py"])
def test_every_script_gives_the_same_code_with_the_sources_gone(program, target, recorded, site_of):
    site = site_of(recorded(program, target))
    variants = [v for kernel in json.loads((site / "report.json").read_text())["kernels"] for v in kernel["variants"]]
    results = run_scripts([site / v["reproducer"] for v in variants if v["role"] == "launched"], "--compile-only")
    assert len(results) >= 2
    assert {name: text for name, (status, text) in results.items() if status or "same code: yes" not in text} == {}
    assert not any("recorded IR" in text for _, text in results.values())


def test_verdicts_other_than_yes(recorded, site_of, tmp_path):
    site = site_of(recorded("zoo.py", "sm_90"))
    edits = {
        "scale_by_closure": ("constexpr(3.0)", "constexpr(4.0)"),
        "add": ("'BLOCK': 256", "'BLOCK': 512"),
        "attention": ("1.4426950408889634", "1.5"),
    }
    for name, (old, new) in edits.items():
        (tmp_path / f"{name}-edited.py").write_text(scripts(site, f"{name}-*")[0].read_text().replace(old, new))
    assert [
        (status, text.split("\n")[-2]) for status, text in run_scripts(tmp_path.glob("*.py"), "--compile-only").values()
    ] == [(1, "same code: no")] * 3
    [(status, text)] = run_scripts(scripts(site, "attention-*"), "--target", "gfx950").values()
    assert status == 0 and "same code: not comparable" in text


@pytest.mark.parametrize(
    ("kind", "name", "words"),
    [
        ("frontend", "mismatched_shapes", "incompatible dimensions at index 0: 32 and 64"),
        ("global", "forbidden_global", "Cannot access global variable Settings"),
        ("pass", "unsupported_rounding", "Unsupported rounding mode"),
        ("ptxas", "bad_assembly", "PTXASError"),
        ("shared-memory", "oversized_tiles", "Required: 393216, Hardware limit: 232448"),
    ],
)
def test_a_failure_fails_the_same_way(kind, name, words, recorded, site_of):
    [script] = scripts(site_of(recorded("failures.py", "sm_90", kind, status=1)), f"{name}-*")
    [(status, text)] = run_scripts([script]).values()
    assert status == 1 and words in text
    assert "def allocate" not in script.read_text()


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


def test_addresses_in_tensors_are_called_unsafe(recorded, site_of):
    assert "Replay is unsafe" in Page(page_of(site_of(recorded("awkward.py", "sm_90")), "through_addresses")).text


def test_tritonparse_logs_use_source_when_whole_and_ir_otherwise(peer_logs, site_of):
    results = run_scripts(scripts(site_of(peer_logs)), "--compile-only")
    assert sorted((name[:3], "recorded IR" in text, "same code: yes" in text) for name, (_, text) in results.items()) == [
        ("act", True, True), ("add", False, True), ("add", False, True),
    ]  # fmt: skip


def test_reproduce_any_launch_variant_or_template(recorded, tmp_path):
    logs = recorded("zoo.py", "sm_90")

    def reproduce(*options, **others):
        return cli("reproduce", logs, "-o", tmp_path, *options, **others)

    path = tmp_path / reproduce("--kernel", "add", "--launch", 1).stdout.strip()
    assert made(path)["n"] == 4096 and "Data:     from saved blobs" in path.read_text()
    trial = by_name(tpreport.read(logs).kernels)["matmul"].variants[1]
    assert made(reproduce("--variant", trial.id).stdout.strip())["BM"] == 128
    (tmp_path / "harness.jinja").write_text("{{ script.kernel }}\nGRID = {{ script.grid }}\n")
    text = (
        tmp_path / reproduce("--kernel", "fill", "--template", tmp_path / "harness.jinja").stdout.strip()
    ).read_text()
    assert text.startswith("@triton.jit\ndef fill(") and text.endswith("GRID = (1, 1, 1)\n")
    assert "there is no launch 99" in reproduce("--kernel", "add", "--launch", 99, status=2).stderr
    assert "13 kernels match" in reproduce(status=2).stderr
    path.write_text("# my edits")
    assert "may hold your edits" in reproduce("--kernel", "add", "--launch", 1, status=2).stderr


@pytest.mark.parametrize(
    "value",
    [
        {"kind": "symbol", "module": "os", "name": "system"},
        {"kind": "symbol", "module": "triton.language", "name": "x; boom()"},
        {
            "kind": "group",
            "type": "eval",
            "module": "builtins",
            "items": [{"kind": "scalar", "type": "str", "text": "boom()"}],
        },
        {"kind": "scalar", "type": "str", "text": '\'); boom(); (\'\n"""'},
    ],
)
def test_recorded_values_are_only_ever_literals(value, recorded, tmp_path):
    items = records(recorded("small.py", "sm_90"))
    for item in items:
        if isinstance(item, dict) and item.get("constants"):
            item["constants"] = dict.fromkeys(item["constants"], value)
    tpreport.build(write_records(tmp_path / "log", items), tmp_path / "site", kernels="add")
    assert len(scripts(tmp_path / "site")) == 2
    for script in scripts(tmp_path / "site"):
        nodes = ast.walk(ast.parse(script.read_text()))
        assert not {"boom", "eval", "system"} & {
            getattr(node, "id", None) or getattr(node, "name", None) for node in nodes
        }
