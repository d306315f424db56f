"""A failure's finding names its cause and its line, and its advice cures it."""

from functools import cache

import pytest
from helpers import PROGRAMS, by_name, report, rules
from msgspec import structs

from tpreport.analysis.findings import failed
from tpreport.model import Failure

SOURCE = (PROGRAMS / "refused.py").read_text().split("\n")
ASSEMBLY = "return tl.inline_asm_elementwise("
DESCRIPTOR = "tiles = tl.make_tensor_descriptor(a, [256"

# The target, the kernel, the end of the message, the start of the line, and the start of the advice.
CURABLE = [
    ("sm_90", "bare_assert", "(BLOCK % 32 == 0)` failed, with `BLOCK` = 16", "tl.static_assert(", "Fix the line"),
    ("sm_90", "too_many_threads", "needs 2,048 threads; the GPU allows 1,024.", None, "Lower `num_warps`"),
    ("sm_90", "own_assembly", "cubin: Unknown modifier '.such'", ASSEMBLY, "Fix the inline assembly"),
    ("sm_90", "bad_option", "Unknown option '-no-such-thing'", None, "Fix `ptx_options`"),
    ("sm_90", "few_registers", "register target of 90 or higher.", "product = ", "Raise `maxnreg` from 32 to 90"),
    ("sm_90", "many_warps", " or higher.", "product = ", "Lower `num_warps`"),
    ("sm_80", "too_new", "requires .target sm_90 or higher", "tl.extra.cuda.gdc_wait()", "Use a type or an operation"),
    ("sm_90", "without_allocator", "a GPU refuses the launch.", DESCRIPTOR, "Before the launch"),
    ("sm_90", "in_another_thread", "a GPU refuses the launch.", DESCRIPTOR, "Before the launch, and in the thread"),
    ("sm_100", "specialised", "attribute `tt.warp_specialize`", "tile = tiles.load(", "Turn `warp_specialize` off"),
    ("gfx942", "own_assembly", "hsaco: invalid instruction", ASSEMBLY, "Fix the inline assembly"),
    ("gfx942", "unlinked", "hsaco: unknown relocation (1) against symbol missing", ASSEMBLY, "Check the inline"),
]
OTHERS = [
    ("sm_90", "long_assert", "BLOCK > 100, )` failed, with `BLOCK` = 16", "tl.static_assert(", "Fix the line"),
    ("sm_90", "in_helper", "end: too small: use 128", 'tl.static_assert(BLOCK > 100, "too', "Fix the line"),
    ("sm_90", "in_library", "end: invalid axis 3. Expected -1 <= axis < 1", "tl.sum(", "Fix the line"),
    ("sm_90", "unknown_name", "end: NameError: nowhere is not defined", "tl.store(out, nowhere)", "Fix the line"),
]


@pytest.fixture(scope="session")
def refused(recorded):
    return cache(lambda target, *cured: by_name(report(recorded("refused.py", target, target, *cured))["kernels"]))


def headline(finding):
    """The recorded program inherits the name of whichever test first asked for it."""
    return finding["message"].partition(" (in the test ")[0]


def errors(kernel):
    return [finding for finding in kernel["findings"] if finding["severity"] == "error"]


@pytest.mark.parametrize(("target", "name", "ending", "line", "advice"), CURABLE + OTHERS)
def test_the_cause_and_its_line(target, name, ending, line, advice, refused):
    [finding] = errors(refused(target)[name])
    assert headline(finding).endswith(ending)
    assert finding["advice"].startswith(advice)
    lines = [SOURCE[int(place.rpartition(":")[2]) - 1].strip() for place in finding["lines"]]
    assert [text[: len(line or "")] for text in lines] == ([line] if line else [])


@pytest.mark.parametrize(("target", "name"), [case[:2] for case in CURABLE])
def test_the_advice_cures(target, name, refused):
    kernel = refused(target, "cured")[name]
    assert rules(kernel).isdisjoint({"failed", "no-allocator"})
    assert kernel["launches"] > 0


def test_the_failing_pass_is_named(refused):
    [finding] = errors(refused("sm_100")["specialised"])
    assert "`VerifyWarpSpecializationPartitions` of `TritonGPUAutomaticWarpSpecialization`" in finding["message"]


def test_a_kernel_that_never_loaded_has_no_launches(refused):
    assert refused("sm_90")["too_many_threads"]["launches"] == 0


def test_only_a_launch_needs_an_allocator(refused):
    kernels = refused("sm_90")
    assert rules(kernels["without_allocator"], "error") == {"no-allocator"}
    assert rules(kernels["only_compiled"], "error") == set()


def test_interruptions_are_notes(refused):
    findings = [finding for finding in refused("sm_90")["interrupted"]["findings"] if finding["rule"] == "failed"]
    assert [(finding["severity"], headline(finding)) for finding in findings] == [
        ("info", f"Interrupted in the front end: {kind} stopped the compilation.")
        for kind in ("KeyboardInterrupt", "SystemExit", "TimeoutError")
    ]


BARE_ASSERT = '  File "semantic.py", line 5, in cat\n    assert len(shape) == 1\n           ^^^^^\nAssertionError\n'


@pytest.mark.parametrize(
    ("error", "severity", "ending"),
    [
        (Failure("ttgir", "KeyboardInterrupt", ""), "info", "TTGIR: KeyboardInterrupt stopped the compilation."),
        (Failure("frontend", "CompilationError", "", BARE_ASSERT), "error", "`assert len(shape) == 1` failed"),
        (Failure("llir", "IndexError", "map::at", test="t.py::a"), "error", "map::at (in the test `t.py::a`)"),
        (Failure("cubin", "PTXASError", "a.ptx, line 999999; error   : Bad"), "error", "cubin: Bad"),
        (
            Failure("load", "OutOfResources", "out of resource: threads, Required: 1024, Hardware limit: 512."),
            "error",
            "a block needs 1,024 threads; its registers leave room for 512.",
        ),
    ],
)
def test_failures_of_early_logs_and_real_drivers(error, severity, ending, recorded, facts_of):
    [facts] = facts_of(recorded("refused.py", "sm_90", "sm_90"), "only_compiled").variants
    facts.variant = structs.replace(facts.variant, error=error)
    [finding] = failed.check_variant(facts)
    assert finding.severity == severity
    assert finding.message.endswith(ending)
