import re

import pytest
from helpers import by_name

import tpreport
from tpreport.analysis.opcodes import MEANINGS
from tpreport.analysis.survey import Survey, figures_only


def facts(logs, name):
    run = tpreport.read(logs, kernels=name)
    return Survey(run, figures_only(())).facts(by_name(run.kernels)[name])


@pytest.mark.parametrize(
    ("language", "opcode", "meaning"),
    [
        ("ptx", "ld.global.L1::evict_last.v4.b32", ("global", "load", 16)),
        ("ptx", "st.shared.b16", ("shared", "store", 2)),
        ("ptx", "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group", ("tma", "store", None)),
        ("ptx", "cp.async.cg.shared.global", ("async", "load", 16)),
        ("ptx", "cp.async.wait_group", ("", "", None)),
        ("ptx", "ld.param.b64", ("", "", None)),
        ("amdgcn", "buffer_load_dwordx4", ("buffer", "load", 16)),
        ("amdgcn", "global_store_short_d16_hi", ("global", "store", 2)),
        ("amdgcn", "ds_read2st64_b64", ("shared", "load", 16)),
        ("amdgcn", "ds_load_b128", ("shared", "load", 16)),
        ("amdgcn", "flat_atomic_add_f32", ("flat", "atomic", 4)),
        ("amdgcn", "buffer_gl0_inv", ("", "", None)),
        ("sass", "LDG.E.128", ("global", "load", 16)),
        ("sass", "STL.64", ("scratch", "store", 8)),
        ("sass", "LDC", ("", "", None)),
    ],
)
def test_memory_instructions(language, opcode, meaning):
    assert MEANINGS[language][opcode][1:] == meaning


@pytest.mark.parametrize(("target", "opcode"), [("sm_90", r"wgmma\.mma_async"), ("gfx942", "v_mfma")])
def test_matmul_loop_pipeline_and_estimates(target, opcode, recorded):
    matmul = facts(recorded("zoo.py", target), "matmul").variants[0]
    code = matmul.code
    text = matmul.variant.stage(code.virtual.stage)
    assert code.virtual.whole.mix["matrix"] == len(re.findall(rf"(?m)^\s+{opcode}", text))
    [loop] = code.virtual.loops
    assert loop.mix["matrix"] and loop.total < code.virtual.whole.total
    [pipeline] = code.pipelines
    assert matmul.text(matmul.place(pipeline.location)) == "for k in range(0, K, BK):"
    assert "tl.load(a_tile)" in matmul.text(matmul.place(pipeline.prologue[0].location))
    assert "matrix multiply" in [step.what for step in pipeline.body]
    assert matmul.estimate.flops == pytest.approx(2 * 256**3, rel=0.01)
    assert matmul.estimate.bytes == 3 * 256 * 256 * 2


def test_launch_diff(peer_logs):
    diff = facts(peer_logs, "add").usage.real
    assert {tally.words: tally.ranges for tally in diff.varied["n"].kept.values()} == {
        "1024": [[0, 1], [3, 3]],
        "1000": [[2, 2]],
    }
    assert set(diff.varied) == {
        "variant",
        "n",
        "x_ptr shape",
        "y_ptr shape",
        "out_ptr shape",
    }  # though each has new addresses
    assert (diff.same["grid"], diff.same["x_ptr dtype"]) == ("[4, 1, 1]", "float32")
    assert [tally.count for tally in diff.distinct.kept.values()] == [3, 1]


def test_corpus_ping_pong_and_inferred_autotuning(corpus):
    matmul = facts(corpus / "amd-gfx942", "matmul")
    assert {one.variant.id for one in matmul.variants if one.code.ping_pong} == {"a3a11dc1", "7b60674c"}
    assert next(one for one in matmul.variants if one.variant.id == "2c88b352").code.resources.occupancy.waves == 2
    assert [tuning.winner for tuning in matmul.tunings] == [None]
    tunings = facts(corpus / "zoo", "matmul").tunings
    assert [("K=200" in tuning.key, len(tuning.trials), tuning.winner) for tuning in tunings] == [
        (False, 3, 0),
        (True, 3, 1),
    ]
