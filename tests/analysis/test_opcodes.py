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
        ("sass", "LDSM.16.M88.4", ("shared", "load", 16)),
        ("sass", "LDSM.16.MT88.2", ("shared", "load", 8)),
        ("sass", "STSM.16.M88", ("shared", "store", 4)),
        ("sass", "LDG.E.ENL2.256", ("global", "load", 32)),
        ("sass", "LDG.E.U16", ("global", "load", 2)),
        ("sass", "REDG.E.ADD.F64.RN.STRONG.GPU", ("global", "atomic", 8)),
        ("sass", "REDG.E.ADD.F32x4.FTZ.RN.STRONG.GPU", ("global", "atomic", 16)),
        ("ptx", "ldmatrix.sync.aligned.m8n8.x4.shared.b16", ("shared", "load", 16)),
        ("ptx", "ldmatrix.sync.aligned.m16n16.x2.trans.shared.b8", ("shared", "load", 16)),
        ("amdgcn", "buffer_atomic_pk_add_bf16", ("buffer", "atomic", 4)),
        ("amdgcn", "global_atomic_add_x2", ("global", "atomic", 8)),
        ("amdgcn", "tensor_load_to_lds", ("tma", "load", None)),
        ("sass", "LDC", ("", "", None)),
    ],
)
def test_memory_instructions(language, opcode, meaning):
    assert MEANINGS[language][opcode][1:] == meaning
