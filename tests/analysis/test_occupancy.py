"""Occupancy, against the driver, the compiler and worked examples."""

import json
import re

import pytest

import tpreport
from tpreport.analysis.code import analyse_code
from tpreport.analysis.occupancy import occupancy
from tpreport.ir.stages import Stages


def driver_rows(corpus_folder):
    return json.loads((corpus_folder / "h100-driver-figures.json").read_text())


def test_nvidia_matches_the_driver(corpus_folder):
    rows = driver_rows(corpus_folder)
    assert [occupancy("sm_90", row["n_regs"], row["shared"], row["num_warps"]).blocks for row in rows] == [
        row["blocks_per_sm"] for row in rows
    ]


def check_against_the_compiler(logs):
    variants = [variant for kernel in tpreport.read(logs).kernels for variant in kernel.variants]
    ours = [analyse_code(variant, Stages(variant)).resources.occupancy.waves_by_registers for variant in variants]
    assert ours == [int(re.search(r"; Occupancy: (\d+)", variant.stage("amdgcn"))[1]) for variant in variants]
    assert len(set(ours)) > 1


@pytest.mark.parametrize("name", ["amd-gfx942", "amd-gfx950", "amd-gfx1100"])
def test_amd_corpus_matches_the_compiler(name, corpus):
    check_against_the_compiler(corpus / name)


@pytest.mark.parametrize("target", ["gfx90a", "gfx1201"])
def test_fresh_amd_compiles_match_the_compiler(target, recorded):
    check_against_the_compiler(recorded("cpu_tensors.py", target))


@pytest.mark.parametrize(
    ("given", "blocks", "limits", "next_registers", "next_shared"),
    [
        (("gfx942", 128, 65536, 8), 1, ("shared memory",), None, 32768),  # registers alone would allow 2
        (("gfx942", 32, 21505, 4), 2, ("shared memory",), None, 21504),  # rounds up to 22,016
        (("gfx950", 32, 32001, 4), 4, ("shared memory",), None, 32000),  # rounds up to 33,280 of 163,840
        (("gfx1100", 32, 65536, 4), 2, ("shared memory",), None, 43008),
        (("gfx942", 130, 0, 4), 3, ("registers",), 128, None),
        (("gfx942", 32, 0, 1), 32, ("warp slots",), None, None),  # one wave needs no barrier
        (("gfx942", 32, 0, 4, 104), 7, ("scalar registers",), None, None),
        (("sm_90", 255, 393216, 4), 0, ("shared memory",), None, 232448),
        (("sm_86", 32, 0, 1), 16, ("block slots",), None, None),
        (("sm_75", 64, 32768, 4), 2, ("shared memory",), None, 21760),
    ],
)
def test_worked_examples(given, blocks, limits, next_registers, next_shared):
    found = occupancy(*given)
    assert (found.blocks, found.limits, found.next_registers, found.next_shared) == (
        blocks,
        limits,
        next_registers,
        next_shared,
    )


def test_an_unlisted_architecture_is_unknown():
    assert occupancy("sm_999", 32, 0, 4) is None
