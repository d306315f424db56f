import pytest
from helpers import PROGRAMS, by_name, program, record
from pygments.lexers import get_lexer_by_name
from pygments.token import Name

import tpreport
from tpreport.file_names import base_name
from tpreport.ir.stages import Stages
from tpreport.model import Variant
from tpreport.model.stages import Stage, in_order


def line_of(file, text):
    return next(at for at, line in enumerate((PROGRAMS / file).read_text().split("\n"), 1) if text in line)


def chains(stages, stage, text):
    """The call chains of all lines that hold the text."""
    listing = stages.listings[stage]
    found = [stages.chains[at] for line, at in zip(listing.lines, listing.locations) if text in line]
    assert found, (stage, text)
    return {tuple((base_name(file), line) for file, line in chain) for chain in found}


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
def test_the_dot_line_leads_to_matrix_instructions(source, facts, recorded):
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
def test_corpus_maps(folder, dots, selects, corpus):
    stages = matmul(corpus / folder)
    for stage, text in dots.items():
        assert chains(stages, stage, text) == {(("zoo.py", 50),)}
    for stage, text in selects.items():
        assert chains(stages, stage, text) == {(("zoo_helpers.py", 11), ("zoo.py", 53))}


@pytest.mark.parametrize(
    ("target", "texts"), [("sm_90", {"ptx": "ex2.", "sass": "MUFU.EX2"}), ("gfx942", {"amdgcn": "v_exp_f32"})]
)
def test_helpers_three_deep_with_overlapping_line_numbers(target, texts, tmp_path):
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


def parsed(**texts):
    return Stages(
        Variant(hash="0" * 8, name="k", packed=in_order(Stage.of(stage, text) for stage, text in texts.items()))
    )


def test_line_zero_is_unmapped():
    stages = parsed(ptx='.loc 1 5 0\nadd.s32 a;\n.loc 1 0 0\nmul.s32 b;\n.file 1 "/a.py"')
    assert (chains(stages, "ptx", "add"), chains(stages, "ptx", "mul")) == ({(("a.py", 5),)}, {()})


def test_location_forms():
    stages = parsed(
        ttir='#loc = loc("/a.py":1:0)\n  x.bare loc(#loc)\n  x.named loc(#loc1)\n  x.fused loc(fused[#loc2, #loc1, #loc])\n'
        '  x.inline loc(callsite("/b.py":7:1 at #loc1))\n  x.lost loc(callsite(#loc2 at #loc))\n'
        '#loc1 = loc("name"("/a.py":2:0))\n#loc2 = loc(unknown)'
    )
    expected = {"bare": [("a.py", 1)], "named": [("a.py", 2)], "fused": [("a.py", 2)], "lost": [("a.py", 1)]}
    for op, chain in (expected | {"inline": [("b.py", 7), ("a.py", 2)]}).items():
        assert chains(stages, "ttir", f"x.{op}") == {tuple(chain)}


def test_cyclic_and_bottomless_locations_end():
    doubling = "".join(f"\n#loc{n} = loc(callsite(#loc{n + 1} at #loc{n + 1}))" for n in range(1, 90))
    stages = parsed(
        ttir='  x.y loc(#loc1)\n#loc1 = loc(callsite("/a.py":1:1 at #loc1))',
        ttgir=f'  x.y loc(#loc1){doubling}\n#loc90 = loc("/a.py":1:1)',
        glir="  x.y loc(#loc1)" + "".join(f"\n#loc{n} = loc(#loc{n + 1})" for n in range(1, 5000)),
        llir='  ret, !dbg !1\n!0 = !DIFile(filename: "a.py", directory: "/")\n!1 = !DILocation(line: 3, scope: !0, inlinedAt: !1)',
    )
    assert (chains(stages, "ttir", "x.y"), chains(stages, "llir", "ret")) == ({(("a.py", 1),)}, {(("a.py", 3),)})
    assert len(chains(stages, "ttgir", "x.y").pop()) == 64
    assert stages.problems == ["Gluon IR could not be parsed, so it is shown without source lines."]


@pytest.mark.parametrize(
    ("alias", "line", "opcode"),
    [
        ("ttgir", "%0 = tt.load %p : tensor<8xf32>", "tt.load"),
        ("llir", "%1 = call i32 @llvm.tid()", "@llvm.tid"),
        ("triton-ptx", "@%p1 ld.global.b32 %r1, [%rd1];", "ld.global.b32"),
        ("nvidia-sass", "/*0010*/ LDG.E R2, [R4] ;", "LDG.E"),
        ("amdgcn", "buffer_load_dword v0, v1 ; note", "buffer_load_dword"),
    ],
)
def test_lexers_are_registered(alias, line, opcode):
    assert [text for kind, text in get_lexer_by_name(alias).get_tokens(line) if kind is Name.Function] == [opcode]


def test_inline_assembly_keeps_its_own_line(recorded):
    stages = Stages(tpreport.read(recorded("small.py", "sm_90"), kernels="activate").kernels[0].variants[0])
    assert chains(stages, "ptx", "ld.global") == {(("small.py", line_of("small.py", "tl.load(")),)}
