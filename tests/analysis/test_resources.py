"""Registers, stacks and spills."""

import json

import pytest
from helpers import (
    ROOT,
    cli,
    execute,
    need,
)

OLDER_PYTHON = ROOT / ".venv-3.12/bin/python"  # with Triton 3.6


def test_a_stack_is_not_a_spill(symptoms):
    [sine] = symptoms["sine"]["variants"]
    assert sine["local_bytes"] > 0 and sine["spill_bytes"] == 0


@pytest.mark.parametrize("name", ["zoo", "liger"])
def test_assemble_matches_the_driver(name, corpus, corpus_folder):
    need(OLDER_PYTHON.exists(), "Python 3.12 with Triton 3.6 (.venv-3.12)")
    output = execute(OLDER_PYTHON, "-m", "tpreport", "info", corpus / name, "--assemble", "--json").stdout
    variants = [variant for kernel in json.loads(output)["kernels"] for variant in kernel["variants"]]
    rows = json.loads((corpus_folder / "h100-driver-figures.json").read_text())
    driver = {row["hash"]: (row["n_regs"], row["n_spills"] * 4, row["blocks_per_sm"]) for row in rows if "hash" in row}
    ours = [(variant["registers"], variant["local_bytes"], variant["resident_blocks"]) for variant in variants]
    assert ours == [driver[variant["hash"]] for variant in variants]


def test_assemble_adds_registers_and_sass(peer_logs, recorded):
    def figures(logs, *options):
        kernels = json.loads(cli("info", logs, "--json", *options).stdout)["kernels"]
        return [(v["registers"], "sass" in v["stages"]) for kernel in kernels for v in kernel["variants"]]

    assert figures(peer_logs) == [(None, False)] * 3
    assert figures(peer_logs, "--assemble") == [(count, True) for count, _ in figures(recorded("small.py", "sm_90"))]
