"""The list of a variant's stages."""

from helpers import EXAMPLE_LOGS

import tpreport
from tpreport.ir.stages import Stages
from tpreport.model import Variant
from tpreport.model.stages import Stage, in_order


def variant_with(*stages):
    return Variant(hash="0" * 8, name="k", packed=in_order(stages))


def test_locations_are_numbered_alike_in_whatever_order_stages_are_used():
    for kernel in tpreport.read(EXAMPLE_LOGS).kernels:
        variant = kernel.variants[0]
        forwards, backwards = Stages(variant), Stages(variant)
        listings = {name: backwards.listing(name) for name in reversed(variant.packed)}
        assert listings == {name: forwards.listing(name) for name in variant.packed}
        assert backwards.chains == forwards.chains


def test_a_stage_is_unpacked_once_and_not_before_it_is_needed():
    unpacked = []

    def note(text):
        unpacked.append(text)
        return text

    stages = Stages(variant_with(*(Stage.of(name, name).filtered(note) for name in ("ttir", "ttgir", "ptx"))))
    assert unpacked == []
    assert stages.text("ttgir") == "ttgir"
    assert unpacked == ["ttgir"]
    assert stages.listing("ttgir").lines == ["ttgir"]
    assert unpacked == ["ttgir", "ttir"]


def test_absent_skipped_and_damaged_stages_have_no_text():
    variant = variant_with(Stage.of("ttir", "a"), Stage("ttgir", b"damaged"), Stage.of("notes", "b"))
    stages = Stages(variant, skip=("ttir",))
    assert [stages.text(name) for name in ("ttir", "ttgir", "ptx", "notes")] == ["", "", "", "b"]
    assert [(stage.name, stage.language) for stage in stages] == [("notes", "text")]
    assert stages.problems == ["Not shown: the ttgir stage is corrupt."]
