"""Kernels that torch.compile makes."""

import json
import shutil

from helpers import PROGRAMS, program, record, run_scripts

import tpreport


def test_inductor_cold_and_warm_with_compile_workers(tmp_path):
    settings = {"TORCHINDUCTOR_CACHE_DIR": tmp_path / "inductor", "TORCHINDUCTOR_COMPILE_THREADS": 2}
    for state in ("cold", "warm"):
        record(tmp_path / state, PROGRAMS / "compiled_model.py", env=settings)
        run = tpreport.read(tmp_path / state)
        assert run.kernels
        assert not run.notes
        for kernel in run.kernels:
            assert sum(not launch.call.trial for launch in kernel.launches) == 3
            assert all(variant.definitions[0].scope and variant.registers for variant in kernel.variants)
        assert "max2" in {one.name for kernel in run.kernels for one in kernel.variants[0].definitions}


def test_the_static_launcher_on_a_cold_cache_and_on_one_without_tritons_files(tmp_path):
    settings = {
        "TORCHINDUCTOR_CACHE_DIR": tmp_path / "inductor",
        "TRITON_CACHE_DIR": tmp_path / "triton",
        "TORCHINDUCTOR_COMPILE_THREADS": 1,
    }
    script = program(
        tmp_path,
        """
        step = torch.compile(lambda x: (x @ x.softmax(1)).sum(1))
        for _ in range(5):
            step(torch.ones(16, 16))
    """,
    )
    for state, from_cache in (("cold", "0 0"), ("warm", "1 2")):
        wrappers = PROGRAMS / "counted.py", PROGRAMS / "static_launches.py"
        hits, driver = record(tmp_path / state, *wrappers, script, env=settings).stdout.splitlines()
        assert hits == from_cache
        shutil.rmtree(tmp_path / "triton")
        run = tpreport.read(tmp_path / state)
        assert not run.notes
        assert {kernel.name: len(kernel.launches) for kernel in run.kernels} == json.loads(driver)
        for kernel in run.kernels:
            assert all(variant.registers and variant.stage("ttgir") for variant in kernel.variants)
            last = list(kernel.launches)[-1].call
            assert last.tensors()["in_ptr0"].shape == (16, 16)
            assert last.arguments["xnumel"].value == 16 >= last.arguments["XBLOCK"].value

    tpreport.build(tmp_path / "warm", tmp_path / "site")
    outcomes = run_scripts((tmp_path / "site").rglob("*.py"), "--compile-only").values()
    assert [status == 0 and "same code: yes" in text for status, text in outcomes] == [True, True]
