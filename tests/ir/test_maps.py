"""Lines of real IR lead to the Python that they came from."""

import pytest
from helpers import PROGRAMS, by_name, program, record

import tpreport
from tpreport.ir.stages import Stages


def line_of(file, text):
    return next(at for at, line in enumerate((PROGRAMS / file).read_text().split("\n"), 1) if text in line)


def matmul(logs):
    return Stages(by_name(tpreport.read(logs).kernels)["matmul"].variants[0])


@pytest.mark.parametrize(
    ("source", "facts"),
    [
        (
            "sm_90",
            {"ttir": "tt.dot", "ttgir": "ttng.warp_group_dot ", "llir": '"wgmma.mma_async', "ptx": "wgmma.mma_async"},
        ),
        (
            "gfx942",
            {
                "ttir": "tt.dot",
                "ttgir": "tt.dot",
                "llir": "> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %",
                "amdgcn": "v_mfma",
            },
        ),
    ],
)
def test_the_dot_line_leads_to_matrix_instructions(source, facts, recorded, chains):
    stages = matmul(recorded("zoo.py", source))
    for stage, text in facts.items():
        assert chains(stages, stage, text) == {(("zoo.py", line_of("zoo.py", "tl.dot(a, b, total)")),)}
    assert chains(stages, "ttir", "scf.for") == {(("zoo.py", line_of("zoo.py", "for k in range")),)}


@pytest.mark.parametrize(
    ("folder", "dots", "selects"),
    [
        (
            "zoo",
            {"ttir": "tt.dot", "ptx": "wgmma.mma_async", "sass": "HGMMA.64"},
            {"ttir": "cmpf", "llir": "fcmp", "ptx": "selp.f32", "sass": "FSETP"},
        ),
        (
            "amd-gfx942",
            {"ttgir": "tt.dot", "amdgcn": "v_mfma"},
            {"ttgir": "cmpf", "llir": "fcmp", "amdgcn": "v_cmp_le_f32"},
        ),
        ("nvidia-sm100", {"ptx": "tcgen05.mma"}, {"ptx": "selp.f32"}),
    ],
)
def test_corpus_maps(folder, dots, selects, corpus, chains):
    stages = matmul(corpus / folder)
    for stage, text in dots.items():
        assert chains(stages, stage, text) == {(("zoo.py", 50),)}
    for stage, text in selects.items():
        assert chains(stages, stage, text) == {(("zoo_helpers.py", 11), ("zoo.py", 53))}


@pytest.mark.parametrize(
    ("target", "texts"), [("sm_90", {"ptx": "ex2.", "sass": "MUFU.EX2"}), ("gfx942", {"amdgcn": "v_exp_f32"})]
)
def test_helpers_three_deep_with_overlapping_line_numbers(target, texts, tmp_path, chains):
    (tmp_path / "deep é.py").write_text(
        "import triton, triton.language as tl\n"
        "@triton.jit\ndef one(x):\n    return two(x) + 1\n"
        "@triton.jit\ndef two(x):\n    return three(x) + 2\n"
        "@triton.jit\ndef three(x):\n    return tl.exp2(x)\n"
    )
    script = program(
        tmp_path,
        """
        one = __import__("deep é").one
        @triton.jit
        def kernel(x): tl.store(x + tl.arange(0, 128), one(tl.load(x + tl.arange(0, 128))))
        kernel[(1,)](torch.zeros(128))
    """,
    )
    record(tmp_path / "logs", script, options=["--target", target, "--sass"])
    stages = Stages(tpreport.read(tmp_path / "logs").kernels[0].variants[0])
    for stage, text in ({"ttir": "math.exp2", "ttgir": "math.exp2"} | texts).items():
        assert chains(stages, stage, text) == {
            (("deep é.py", 10), ("deep é.py", 7), ("deep é.py", 4), ("program.py", 4))
        }


def test_inline_assembly_keeps_its_own_line(recorded, chains):
    stages = Stages(tpreport.read(recorded("small.py", "sm_90"), kernels="activate").kernels[0].variants[0])
    assert chains(stages, "ptx", "ld.global") == {(("small.py", line_of("small.py", "tl.load(")),)}
