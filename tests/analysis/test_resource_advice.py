"""Figures and advice on registers and memory. Each piece of advice is applied, and the kernel compiled again."""

import json
import re
from typing import NamedTuple

import pytest
from helpers import PROGRAMS, record, report

import tpreport
from tpreport.analysis.findings import findings, run_findings
from tpreport.analysis.limits import exceeded_limit
from tpreport.analysis.survey import Survey, figures_only

PROGRAM = PROGRAMS / "resource_hogs.py"
SIDES = ("BM", "BN", "BK")
CAPS = ("maxnreg", "waves_per_eu")


class Launch(NamedTuple):
    target: str
    name: str
    keywords: dict


def softmax(target, block, warps, **options):
    return Launch(target, "softmax", {"BLOCK": block, "STRIDE": block, "num_warps": warps, **options})


def matmul(target, m, n, k, name="matmul", **options):
    """GROUP is unused and VOCAB is a stride. Both equal a side of a tile."""
    return Launch(target, name, {"BM": m, "BN": n, "BK": k, "GROUP": m, "VOCAB": n, **options})


def attention(target, m, n, d, **options):
    return Launch(target, "attention", {"BM": m, "BN": n, "D": d, **options})


ATTENTION = attention("sm_90", 128, 128, 128, num_warps=4, num_stages=2)
WIDE_HEAD = attention("gfx950", 128, 32, 256, num_warps=4, num_stages=1, waves_per_eu=4)
THREE_STAGES = matmul("gfx942", 128, 128, 128, num_warps=8, num_stages=3)
TENSOR_MEMORY = matmul("sm_100", 256, 256, 32, "casting_matmul", num_warps=8, num_stages=2)
OLD_CDNA = softmax("gfx90a", 1 << 17, 16)
TRANSPOSE = Launch("gfx942", "transpose", {"ROWS": 128, "COLUMNS": 256, "num_warps": 8})


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """compiled(*launches) gives the facts, and the findings by rule, of launches of one kernel for one target."""
    known = {}

    def get(*launches):
        if missing := [launch for launch in launches if repr(launch) not in known]:
            logs = tmp_path_factory.mktemp("hogs")
            arguments = [json.dumps([launch.name, launch.keywords]) for launch in missing]
            record(logs, PROGRAM, *arguments, options=["--target", missing[0].target, "--sass"])
            run = tpreport.read(logs)
            [kernel] = run.kernels
            kernel_facts = Survey(run, figures_only()).facts(kernel)
            for launch in missing:
                [facts] = [facts for facts in kernel_facts.variants if is_variant_of(facts.variant, launch)]
                own = [finding for finding in findings(kernel_facts) if finding.variant == facts.variant.hash]
                known[repr(launch)] = facts, {finding.rule: finding for finding in own}
        return [known[repr(launch)] for launch in launches]

    return get


def is_variant_of(variant, launch):
    constants = {leaf.name: leaf.value.value for leaf in variant.leaves if leaf.type == "constexpr"}
    settings = variant.metadata | constants
    wanted = dict.fromkeys(CAPS) | launch.keywords
    return all((settings.get(name) or None) == value for name, value in wanted.items())


def changes_in(advice):
    """For each sentence, the new value of each knob that it names."""
    return [change_in(sentence) for sentence in advice.split(". ")]


def change_in(sentence):
    """To lower a size is to take a quarter of it. None removes an option."""
    if chosen := re.search(r"[Ss]et `(\w+)` = (\d+)", sentence):
        return {chosen[1]: int(chosen[2])}
    if removed := re.match(r"Remove `(\w+)`", sentence):
        return {removed[1]: None}
    return {name: max(int(value) // 4, 16) for name, value in re.findall(r"`(\w+)` = (\d+)", sentence)}


def changed(launch, change):
    keywords = launch.keywords | change
    return launch._replace(keywords={name: value for name, value in keywords.items() if value is not None})


def source_lines(finding):
    return [PROGRAM.read_text().split("\n")[place.line - 1] for place in finding.places]


@pytest.mark.parametrize(
    ("rule", "launch", "knobs"),
    [
        ("spills", softmax("sm_90", 32768, 4), {"num_warps", "BLOCK"}),
        ("spills", softmax("sm_90", 65536, 8), {"BLOCK"}),  # the block has the whole register file already
        ("spills", softmax("sm_90", 8192, 4, maxnreg=32), {"maxnreg"}),
        ("spills", ATTENTION, {"num_warps", "BM", "BN"}),
        ("spills", WIDE_HEAD, {"waves_per_eu"}),
        ("spills", OLD_CDNA, {"BLOCK"}),
        ("low-occupancy", softmax("sm_90", 32768, 4), {"num_warps", "BLOCK"}),
        ("low-occupancy", matmul("sm_90", 64, 64, 128, num_warps=4, num_stages=5), {"num_warps", "num_stages", *SIDES}),
        ("low-occupancy", attention("gfx942", 128, 64, 64, num_stages=1), {"waves_per_eu"}),
        ("shared-memory-limit", THREE_STAGES, {"num_stages", *SIDES}),
        ("shared-memory-limit", TRANSPOSE, {"ROWS", "COLUMNS"}),  # no loop, so stages do not matter
        ("shared-memory-limit", matmul("sm_121", 64, 64, 128, num_warps=4, num_stages=5), {"num_stages", *SIDES}),
        ("tensor-memory-limit", TENSOR_MEMORY, {"BM", "BN"}),
    ],
)
def test_each_piece_of_advice_cures(rule, launch, knobs, compiled):
    [(_, before)] = compiled(launch)
    changes = changes_in(before[rule].advice)
    assert {name for change in changes for name in change} == knobs
    after = compiled(*(changed(launch, change) for change in changes))
    assert [change for change, (_, found) in zip(changes, after) if rule in found] == []


def test_a_cap_that_is_not_the_whole_cause_comes_with_more_advice(compiled):
    launch = softmax("sm_90", 8192, 1, maxnreg=128)
    [(_, before)] = compiled(launch)
    removal, _, *others = changes_in(before["spills"].advice)
    assert removal == {"maxnreg": None}
    after = compiled(*(changed(launch, removal | change) for change in others))
    assert ["spills" in found for _, found in after] == [False, False]


def test_sizes_that_no_constexpr_gives_are_named_by_their_shape(symptoms):
    [finding] = [finding for finding in symptoms["spilling"]["findings"] if finding["rule"] == "spills"]
    assert finding["advice"].endswith("Or work on smaller tiles than 8192.")


def test_stages_that_a_loop_sets_are_lowered_there(compiled):
    launch = Launch("sm_90", "staged_matmul", {"TILE": 128, "STAGES": 5})
    [(_, before), (_, after)] = compiled(launch, changed(launch, {"STAGES": 3}))
    assert before["shared-memory-limit"].advice.startswith("Lower the `num_stages` of the loop's `tl.range` by 2.")
    assert "shared-memory-limit" not in after


def test_a_generated_kernel_gets_a_note_that_names_no_knob(compiled):
    [(_, found)] = compiled(softmax("sm_90", 8192, 1)._replace(name="generated"))
    assert {rule: finding.severity for rule, finding in found.items()} == {"spills": "info"}
    assert "`" not in found["spills"].advice


def test_waves_per_eu_also_holds_occupancy_down(compiled):
    [(facts, _)] = compiled(softmax("gfx942", 1024, 4, waves_per_eu=2))
    assert "; Occupancy: 2" in facts.variant.stage("amdgcn")
    held = facts.code.resources.occupancy
    assert (held.waves, held.limits) == (2, ("waves_per_eu",))


def test_too_much_tensor_memory_leaves_no_occupancy(compiled):
    [(facts, found)] = compiled(TENSOR_MEMORY)
    assert exceeded_limit(facts) == ("tensor memory", 576, 512)
    assert facts.code.resources.occupancy.fraction == 0
    assert "tl.dot" in source_lines(found["tensor-memory-limit"])[0]


def test_too_much_shared_memory_is_placed_at_the_loads(compiled):
    [(facts, found)] = compiled(THREE_STAGES)
    assert exceeded_limit(facts) == ("shared memory", 131072, 65536)
    assert [line.split()[0] for line in source_lines(found["shared-memory-limit"])] == ["left", "right"]


def test_packed_operands_count_each_value(tmp_path):
    formats = [("e2m1", "e2m1"), ("e4m3", "e2m1")]
    launches = [json.dumps(["scaled_dot", {"LEFT": left, "RIGHT": right, "num_warps": 8}]) for left, right in formats]
    record(tmp_path, PROGRAM, *launches, options=["--target", "sm_100"])
    run = tpreport.read(tmp_path)
    variants = Survey(run, figures_only(skip=())).facts(run.kernels[0]).variants
    assert [sum(cost.flops for cost in facts.code.costs) for facts in variants] == [2 * 128 * 256 * 128] * 2
    assert all("tensor memory" in facts.code.resources.occupancy.limits for facts in variants)


def test_spills_through_buffer_instructions_are_not_traffic(compiled):
    [(facts, found)] = compiled(OLD_CDNA)
    assert facts.code.routes["AMDGCN"]["buffer"] == {"load": 32, "store": 32}
    assert found["spills"].places


def test_spills_in_a_loop_come_first(compiled):
    [(facts, found)] = compiled(ATTENTION)
    assert facts.code.machine.scratch.keys() > facts.code.machine.scratch_in_loops.keys()
    assert [line.startswith(("        ", "    for ")) for line in source_lines(found["spills"])] == [True] * 3


def test_the_stand_in_refuses_a_block_whose_registers_do_not_fit(compiled):
    [(facts, _)] = compiled(softmax("sm_90", 65536, 32, maxnreg=128))
    assert "threads, Required: 1024, Hardware limit: " in facts.variant.error.message


def test_fit_on_an_unlisted_target_is_unknown(tmp_path):
    launch = softmax("sm_107", 128, 4)
    record(tmp_path, PROGRAM, json.dumps([launch.name, launch.keywords]), options=["--target", launch.target])
    [finding] = run_findings(tpreport.read(tmp_path))
    assert "sm_107" in finding.message and "could not be checked" in finding.message
    assert report(tmp_path)["kernels"][0]["variants"][0]["resident_blocks"] is None


@pytest.mark.parametrize("target", ["gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1200", "gfx1250"])
def test_register_files_match_the_compiler(target, compiled):
    [(facts, _)] = compiled(softmax(target, 4096, 1))
    told = int(re.search(r"; Occupancy: (\d+)", facts.variant.stage("amdgcn"))[1])
    assert facts.code.resources.occupancy.waves_by_registers == told < 16
