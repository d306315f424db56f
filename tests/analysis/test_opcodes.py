"""What an instruction does, from its name."""

import pytest

from tpreport.analysis.opcodes import MEANINGS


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
