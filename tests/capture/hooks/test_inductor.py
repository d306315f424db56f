"""Kernels that torch.compile makes."""

from helpers import PROGRAMS, record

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
