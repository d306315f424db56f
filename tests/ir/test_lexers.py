"""The Pygments lexers."""

import pytest
from pygments.lexers import get_lexer_by_name
from pygments.token import Name


@pytest.mark.parametrize(
    ("alias", "line", "opcode"),
    [
        ("ttgir", "%0 = tt.load %p : tensor<8xf32>", "tt.load"),
        ("llir", "%1 = call i32 @llvm.tid()", "@llvm.tid"),
        ("triton-ptx", "@%p1 ld.global.b32 %r1, [%rd1];", "ld.global.b32"),
        ("nvidia-sass", "/*0010*/ LDG.E R2, [R4] ;", "LDG.E"),
        ("amdgcn", "buffer_load_dword v0, v1 ; note", "buffer_load_dword"),
    ],
)
def test_lexers_are_registered(alias, line, opcode):
    assert [text for kind, text in get_lexer_by_name(alias).get_tokens(line) if kind is Name.Function] == [opcode]
