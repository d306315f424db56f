"""Needs a Hopper GPU. Some tests also need liger-kernel or transformers."""

import json
import shutil
import sys
from collections import Counter

import pytest
import torch
from helpers import (
    PROGRAMS,
    Page,
    by_name,
    check_links,
    cli,
    execute,
    page_of,
    program,
    record,
    report,
    rules,
    run_scripts,
)

import tpreport

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
NEEDS = {"liger_layers.py": "liger_kernel", "llama_compile.py": "transformers"}


def same_bits(a, b):
    return torch.equal(*(tensor.contiguous().flatten().view(torch.uint8) for tensor in (a, b)))


@pytest.mark.parametrize("name", ["llama_compile.py", "zoo.py", "liger_layers.py", "awkward.py"])
def test_scripts_repeat_the_code_and_the_outputs(name, tmp_path):
    pytest.importorskip(NEEDS.get(name, "torch"))
    sources, outputs = shutil.copytree(PROGRAMS, tmp_path / "sources"), tmp_path / "outputs"
    outputs.mkdir()
    caches = {"TORCHINDUCTOR_CACHE_DIR": tmp_path / "inductor"}
    result = record(
        tmp_path / "logs", "keep_outputs.py", outputs, name, options=["--blobs", "--sass"], cwd=sources, env=caches
    )
    assert "tpreport:" not in result.stderr
    shutil.rmtree(sources)
    shutil.rmtree(tmp_path / "inductor", ignore_errors=True)
    tpreport.build(tmp_path / "logs", tmp_path / "site", blob_budget=10 << 30)
    assert check_links(tmp_path / "site")
    scripts = sorted((tmp_path / "site/reproducers").glob("*.py"))
    results = run_scripts(scripts, "--save={}.pt", "--bench")
    unsafe = [script for script in results if script.startswith("through_addresses")]
    assert all(results.pop(script)[0] == 2 for script in unsafe)
    assert {script: text for script, (status, text) in results.items() if status or "same code: yes" not in text} == {}
    assert all("us per launch" in text and "recorded IR" not in text for _, text in results.values())
    variants = [variant for kernel in tpreport.read(tmp_path / "logs").kernels for variant in kernel.variants]
    racy = {variant.id for variant in variants if "tt.atomic" in variant.stage("ttgir")}
    compared = [script for script in scripts if script.name in results and script.stem[-8:] not in racy]
    for script in compared:
        pairs = zip(torch.load(f"{script}.pt"), torch.load(outputs / f"{script.stem[-8:]}.pt"), strict=True)
        assert all(same_bits(a, b) for a, b in pairs), script.name
    print(f"\n{name}: {len(results)} scripts ran with the same code, {len(compared)} compared bit for bit")


@pytest.mark.parametrize("name", ["llama", "zoo", "liger"])
def test_scripts_from_tritonparse_logs_run(name, corpus, tmp_path):
    built = tpreport.build(corpus / name, tmp_path)
    scripts = sorted((tmp_path / "reproducers").glob("*.py"))
    assert len(scripts) == sum(v.role == "launched" for kernel in built.report.kernels for v in kernel.variants)
    results = run_scripts(scripts)
    assert {script: text for script, (status, text) in results.items() if status or "launched with" not in text} == {}
    same, ir = (sum(words in text for _, text in results.values()) for words in ("same code: yes", "recorded IR"))
    print(f"\n{name}: {len(results)} scripts ran, {same} with the same code, {ir} from IR")


def test_torch_compile_matches_the_profiler_cold_and_warm(tmp_path):
    pytest.importorskip("transformers")
    caches = {"TORCHINDUCTOR_CACHE_DIR": tmp_path / "inductor", "TRITON_CACHE_DIR": tmp_path / "triton"}
    for state in ("cold", "warm"):
        result = record(
            tmp_path / state, PROGRAMS / "profiled.py", PROGRAMS / "llama_compile.py", options=[], env=caches
        )
        found, seen = report(tmp_path / state), Counter()
        for kernel in found["kernels"]:
            seen[kernel["name"]] += kernel["launches"]
            assert all(variant["registers"] and variant["stages"]["ptx"] for variant in kernel["variants"])
            assert not rules(kernel, "error")
        assert seen == json.loads(result.stdout.splitlines()[-1])
        assert not found["notes"] and not found["skipped_records"]
        print(f"\n{state}: {len(seen)} names, {len(found['kernels'])} functions, {seen.total()} launches")


def test_late_start_sees_kernels_that_torch_compile_had_built(tmp_path):
    script = program(
        tmp_path,
        """
        from compiled_model import step
        if __name__ == "__main__":
            inputs = torch.randn(64, 96).cuda(), torch.randn(10, 96).cuda(), torch.randint(10, (64,)).cuda()
            before = [step(*inputs) for _ in range(3)][-1]
            with tpreport.record(sys.argv[1]), torch.profiler.profile() as profile:
                assert torch.equal(step(*inputs), before)
                torch.cuda.synchronize()
            assert torch.equal(step(*inputs), before)
            print(sum(e.name.startswith("triton_") and e.device_type.name == "CUDA" for e in profile.events()))
    """,
    )
    for state in ("cold", "warm"):
        result = execute(
            sys.executable, script, tmp_path / state, env={"TORCHINDUCTOR_CACHE_DIR": tmp_path / "inductor"}
        )
        run = tpreport.read(tmp_path / state)
        assert not run.notes
        assert sum(len(kernel.launches) for kernel in run.kernels) == int(result.stdout) > 0
        assert all(variant.definitions[0].scope for kernel in run.kernels for variant in kernel.variants)


def test_timings_graphs_and_the_drivers_figures(tmp_path):
    script = program(
        tmp_path,
        """
        import json, zoo
        zoo.main()
        caches = [fn.device_caches[0][0] for fn in (zoo.add, zoo.attention, zoo.matmul.fn.fn)]
        print(json.dumps({k.hash: (k.n_regs, k.n_spills * 4) for cache in caches for k in cache.values()}))
    """,
    )
    result = record(tmp_path / "logs", script, options=["--timing", "--statistics"])
    assert "tpreport:" not in result.stderr
    variants = {v["hash"]: v for kernel in report(tmp_path / "logs")["kernels"] for v in kernel["variants"]}
    for digest, figures in json.loads(result.stdout).items():
        assert [variants[digest]["registers"], variants[digest]["local_bytes"]] == figures
    kernels = by_name(tpreport.read(tmp_path / "logs").kernels)
    eager = [launch for launch in kernels["add"].launches if not launch.call.replayed]
    replay = list(kernels["add"].launches)[-1]
    assert replay.call.replayed and replay.call.tensors()["x_ptr"].shape == (2048,)
    assert replay.data is None and replay.gpu_us is None
    assert all(launch.gpu_us > 0 and launch.data["x_ptr"].nans == 0 for launch in eager)
    assert all(launch.data is None for launch in kernels["matmul"].launches if launch.call.trial)
    assert len(kernels["matmul"].tunings) == 2
    for tuning in kernels["matmul"].tunings:
        assert tuning.trials[tuning.winner].ms == min(trial.ms for trial in tuning.trials)
    tpreport.build(tmp_path / "logs", tmp_path / "site")
    assert "Estimated TFLOP/s" in Page(page_of(tmp_path / "site", "attention")).text


def test_blobs_hold_the_values_before_the_real_launch(tmp_path):
    script = program(
        tmp_path,
        """
        import triton, triton.language as tl
        @triton.autotune([triton.Config({}, num_warps=n) for n in (1, 2)], key=[], restore_value=["out"])
        @triton.jit
        def accumulate(out):
            tl.atomic_add(out + tl.arange(0, 64), 1.0)
        out = torch.full((64,), 5.0, device="cuda")
        accumulate[(1,)](out)
        assert out.tolist() == [6.0] * 64
    """,
    )
    record(tmp_path / "logs", script, options=["--blobs"])
    [blob] = (tmp_path / "logs").rglob("*.bin")
    assert tpreport.load_tensor(blob).tolist() == [5.0] * 64


def test_proton_still_sees_launches(tmp_path):
    script = program(
        tmp_path,
        """
        import triton.profiler as proton, zoo
        proton.start(sys.argv[1], hook="triton")
        zoo.fill[(1,)](zoo.rand(128), 1.0, N=128)
        proton.finalize()
    """,
    )
    record(tmp_path / "logs", script, tmp_path / "profile", options=[])
    assert "fill [n=128]" in (tmp_path / "profile.hatchet").read_text()
    assert by_name(report(tmp_path / "logs")["kernels"])["fill"]["launches"] == 1


def test_two_ranks(tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--master-addr=127.0.0.1", "--nproc-per-node=2"]
    cli("run", "-o", tmp_path / "logs", "--site", tmp_path / "site", "--", *torchrun, PROGRAMS / "two_ranks.py")
    [kernel] = json.loads((tmp_path / "site/report.json").read_text())["kernels"]
    assert (kernel["launches"], len(kernel["variants"]), rules(kernel)) == (8, 2, {"rank-divergence"})


@pytest.mark.parametrize(
    ("kind", "status", "name", "words"),
    [
        ("frontend", 1, "mismatched_shapes", "incompatible dimensions"),
        ("shared-memory", 1, "oversized_tiles", "393,216"),
    ],
)
def test_failures_lead_the_report(kind, status, name, words, tmp_path):
    record(
        tmp_path / "logs",
        PROGRAMS / "failures.py",
        kind,
        options=["--site", tmp_path / "site", "--statistics"],
        status=status,
    )
    first = json.loads((tmp_path / "site/report.json").read_text())["kernels"][0]
    assert first["name"] == name and first["findings"][0]["severity"] == "error"
    assert words in first["findings"][0]["message"]
    [(code, text)] = run_scripts([tmp_path / "site" / first["variants"][0]["reproducer"]]).values()
    assert code == 1 and words.replace(",", "") in text
