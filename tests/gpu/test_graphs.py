"""Launches that never pass through Triton: Inductor's static launcher, and the replays of CUDA graphs."""

import json
import sys
from collections import Counter

import pytest
import torch
from helpers import PROGRAMS, Page, by_name, execute, page_of, program, record, report, run_scripts

import tpreport

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def launches_by_name(found):
    counts = Counter()
    for kernel in found["kernels"]:
        counts[kernel["name"]] += kernel["launches"]
    return +counts


@pytest.mark.parametrize("command", [["graph_shapes.py"], ["training.py", "encoder-graphs", "1"]], ids=lambda c: c[0])
def test_a_cache_from_an_unrecorded_run_is_used_and_gives_whole_pages(command, tmp_path):
    name, *arguments = command
    caches = {"TORCHINDUCTOR_CACHE_DIR": tmp_path / "inductor", "TRITON_CACHE_DIR": tmp_path / "triton"}
    plain = execute(sys.executable, PROGRAMS / name, *arguments, env=caches)
    cached = set((tmp_path / "inductor/fxgraph").glob("*/*"))
    result = record(tmp_path / "logs", PROGRAMS / "profiled.py", PROGRAMS / name, *arguments, options=[], env=caches)
    assert set((tmp_path / "inductor/fxgraph").glob("*/*")) == cached != set()
    *output, profile = result.stdout.splitlines()
    assert output == plain.stdout.splitlines()

    tpreport.build(tmp_path / "logs", tmp_path / "site")
    found = json.loads((tmp_path / "site/report.json").read_text())
    assert not found["notes"]
    assert launches_by_name(found) == json.loads(profile)
    variants = [variant for kernel in found["kernels"] for variant in kernel["variants"] if variant["launches"]]
    assert all(variant["registers"] and variant["stages"]["ttgir"]["mapped_lines"] for variant in variants)
    for kernel in tpreport.read(tmp_path / "logs").kernels:
        for launch in kernel.launches:
            assert "XBLOCK" in launch.call.arguments or not kernel.name.startswith("triton_poi")
    for status, text in run_scripts([tmp_path / "site" / variant["reproducer"] for variant in variants]).values():
        assert status == 0 and "same code: yes" in text, text


@pytest.mark.parametrize("options", [[], ["--timing", "--statistics"]], ids=["default", "measured"])
def test_a_cold_run_matches_the_profiler(options, tmp_path):
    caches = {"TORCHINDUCTOR_CACHE_DIR": tmp_path / "inductor", "TRITON_CACHE_DIR": tmp_path / "triton"}
    logs = tmp_path / "logs"
    result = record(logs, PROGRAMS / "profiled.py", PROGRAMS / "graph_shapes.py", options=options, env=caches)
    found = report(logs)
    assert not found["notes"]
    assert launches_by_name(found) == json.loads(result.stdout.splitlines()[-1])
    real = [one for kernel in tpreport.read(logs).kernels for one in kernel.launches if not one.call.trial]
    assert {bool(launch.gpu_us) for launch in real} == {bool(options)}


def test_graphs_by_hand_count_each_replay_and_no_capture(tmp_path):
    script = program(
        tmp_path,
        """
        from graph_shapes import broken, doubled
        graphs = {}
        for size in (64, 256):
            x = torch.ones(size, device="cuda")
            for _ in range(3):
                doubled(broken(x))
            graphs[size] = torch.cuda.CUDAGraph(), x
            with torch.cuda.graph(graphs[size][0]):
                doubled(doubled(broken(x)))
        for size in (64, 64, 256, 64):
            graphs[size][0].replay()
        torch.cuda.synchronize()
    """,
    )
    result = record(tmp_path / "logs", PROGRAMS / "profiled.py", script, options=["--site", tmp_path / "site"])
    found = report(tmp_path / "logs")
    assert launches_by_name(found) == json.loads(result.stdout)
    own = by_name(found["kernels"])["own_double"]
    assert (own["launches"], own["replayed_launches"]) == (14, 8)
    assert "CUDA graph replays made 8 of them" in Page(page_of(tmp_path / "site", "own_double")).text
    launches = by_name(tpreport.read(tmp_path / "logs").kernels)["own_double"].launches
    sizes = [launch.call.tensors()["x"].shape[0] for launch in launches if launch.call.replayed]
    assert sizes == [64, 64, 64, 64, 256, 256, 64, 64]


def test_a_blocking_fault_names_the_compiled_kernel(tmp_path):
    script = program(
        tmp_path,
        """
        pick = torch.compile(lambda x, index: x[index] + 1)
        x = torch.ones(64, device="cuda")
        for index in (1, 2, 3, 999):
            pick(x.sin(), torch.full((8,), index, device="cuda"))
    """,
    )
    record(tmp_path / "logs", script, options=[], env={"CUDA_LAUNCH_BLOCKING": 1}, status=None)
    [kernel] = report(tmp_path / "logs")["kernels"]
    assert kernel["findings"][0]["rule"] == "gpu-fault"
