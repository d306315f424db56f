"""Damaged IR and absurd metadata cost figures, never the build. TPREPORT_MUTATIONS sets the examples per stage."""

import os
import re

import pytest
from helpers import EXAMPLE_LOGS
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from msgspec import structs

import tpreport
from tpreport.analysis.code import analyse_code
from tpreport.analysis.facts import kernel_facts
from tpreport.analysis.findings import findings
from tpreport.analysis.summary import kernel_summary
from tpreport.analysis.usage import usage
from tpreport.compare.matching import Pair
from tpreport.compare.variants import variant_change
from tpreport.ir.stages import Stages
from tpreport.model import Stage

EXAMPLES = int(os.environ.get("TPREPORT_MUTATIONS", "40"))
NUMBERS = ["0", "1", "-1", "7", str(2**31), str(2**62), "9" * 18, "9" * 400, "9" * 5000, "٣", ""]
PUNCTUATION = ["", "{", "}", "(", ")", "<", '"', "\\", "\n", "%0", "#loc", "!0", "x"]
METADATA = st.dictionaries(
    st.sampled_from(["num_warps", "num_stages", "shared", "maxnreg", "tmem_size"]),
    st.sampled_from([0, 1, -1, 3, 2**20, 2**62, 2**70, 1.5, "4", None, [4]]),
)
TOKEN = re.compile(r"[%#!]?[\w.]+|\S")
NUMBER = re.compile(r"\d+")


def cut(text, random):
    start = random.randint(0, len(text))
    return text[:start] + text[start + random.choice([1, 10, 1000, len(text)]) :]


def swap_lines(text, random):
    lines = text.split("\n")
    one, other = random.randrange(len(lines)), random.randrange(len(lines))
    lines[one], lines[other] = lines[other], lines[one]
    return "\n".join(lines)


def duplicate_lines(text, random):
    lines = text.split("\n")
    start = random.randrange(len(lines))
    lines[start:start] = lines[start : start + random.randint(1, 5)] * random.choice([1, 2, 300])
    return "\n".join(lines)


def replace_some(pattern, replacements, text, random):
    """A single match would seldom be one that a parser reads, so up to a third of them are replaced."""
    share = random.choice([0.003, 0.03, 0.3])
    few = random.choices(replacements, k=2)
    return pattern.sub(lambda match: random.choice(few) if random.random() < share else match[0], text)


def replace_tokens(text, random):
    return replace_some(TOKEN, random.choice([PUNCTUATION, TOKEN.findall(text) or PUNCTUATION]), text, random)


def replace_numbers(text, random):
    return replace_some(NUMBER, NUMBERS, text, random)


MUTATIONS = st.lists(
    st.sampled_from([cut, swap_lines, duplicate_lines, replace_tokens, replace_numbers]), min_size=1, max_size=3
)


def facts_of_one(kernel, used, variant):
    codes = {variant.hash: analyse_code(variant, Stages(variant))}
    return kernel_facts(structs.replace(kernel, variants=[variant]), used, codes)


@pytest.mark.parametrize("name", ["source", "ttir", "ttgir", "llir", "ptx", "sass", "amdgcn"])
def test_any_mutation_of_a_stage_is_analysed(name):
    run = tpreport.read(EXAMPLE_LOGS)
    originals = []
    for kernel in run.kernels:
        used = usage(kernel, run.stacks)
        by_target = {variant.target: variant for variant in kernel.variants if name in variant.packed}
        originals += [facts_of_one(kernel, used, variant) for variant in by_target.values()]
    assert originals

    @seed(10)
    @settings(max_examples=EXAMPLES, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow])
    @given(st.sampled_from(range(len(originals))), MUTATIONS, METADATA, st.randoms(use_true_random=True))
    def check(index, mutations, metadata, random):
        original = originals[index]
        [variant] = original.kernel.variants
        text = variant.stage(name)
        for mutate in mutations:
            text = mutate(text, random)
        packed = variant.packed | {name: Stage.of(name, text)}
        mutant = structs.replace(variant, packed=packed, metadata=variant.metadata | metadata)

        kernel = facts_of_one(original.kernel, original.usage, mutant)
        [facts] = kernel.variants
        [summary] = kernel_summary(kernel, findings(kernel)).variants
        variant_change(Pair(original.variants[0], facts))

        assert summary.stages[name]["lines"] == text.removesuffix("\n").count("\n") + 1
        assert summary.occupancy is None or 0 <= summary.occupancy <= 1
        assert facts.estimate is None or 0 <= facts.estimate.bytes <= facts.estimate.requested_bytes

    check()
