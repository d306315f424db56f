"""Loops, pipelines and schedules in real IR."""

import re

import pytest


@pytest.mark.parametrize(("target", "opcode"), [("sm_90", r"wgmma\.mma_async"), ("gfx942", "v_mfma")])
def test_matmul_loop_pipeline_and_estimates(target, opcode, recorded, facts_of):
    matmul = facts_of(recorded("zoo.py", target), "matmul").variants[0]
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


def test_corpus_ping_pong(corpus, facts_of):
    matmul = facts_of(corpus / "amd-gfx942", "matmul")
    assert {one.variant.id for one in matmul.variants if one.code.ping_pong} == {"a3a11dc1", "7b60674c"}
    [variant] = [one for one in matmul.variants if one.variant.id == "2c88b352"]
    assert variant.code.resources.occupancy.waves == 2
