"""Each way in which IR spells a location, sound or not."""

import pytest

from tpreport.ir.stages import Stages
from tpreport.model import Variant
from tpreport.model.stages import Stage, in_order


def parsed(**texts):
    return Stages(
        Variant(hash="0" * 8, name="k", packed=in_order(Stage.of(stage, text) for stage, text in texts.items()))
    )


def test_line_zero_is_unmapped(chains):
    stages = parsed(ptx='.loc 1 5 0\nadd.s32 a;\n.loc 1 0 0\nmul.s32 b;\n.file 1 "/a.py"')
    assert (chains(stages, "ptx", "add"), chains(stages, "ptx", "mul")) == ({(("a.py", 5),)}, {()})


def test_location_forms(chains):
    stages = parsed(
        ttir='#loc = loc("/a.py":1:0)\n  x.bare loc(#loc)\n  x.named loc(#loc1)\n  x.fused loc(fused[#loc2, #loc1, #loc])\n'
        '  x.inline loc(callsite("/b.py":7:1 at #loc1))\n  x.lost loc(callsite(#loc2 at #loc))\n'
        '#loc1 = loc("name"("/a.py":2:0))\n#loc2 = loc(unknown)'
    )
    expected = {"bare": [("a.py", 1)], "named": [("a.py", 2)], "fused": [("a.py", 2)], "lost": [("a.py", 1)]}
    for op, chain in (expected | {"inline": [("b.py", 7), ("a.py", 2)]}).items():
        assert chains(stages, "ttir", f"x.{op}") == {tuple(chain)}


def test_cyclic_and_bottomless_locations_end(chains):
    doubling = "".join(f"\n#loc{n} = loc(callsite(#loc{n + 1} at #loc{n + 1}))" for n in range(1, 90))
    stages = parsed(
        ttir='  x.y loc(#loc1)\n#loc1 = loc(callsite("/a.py":1:1 at #loc1))',
        ttgir=f'  x.y loc(#loc1){doubling}\n#loc90 = loc("/a.py":1:1)',
        glir="  x.y loc(#loc1)" + "".join(f"\n#loc{n} = loc(#loc{n + 1})" for n in range(1, 5000)),
        llir='  ret, !dbg !1\n!0 = !DIFile(filename: "a.py", directory: "/")\n!1 = !DILocation(line: 3, scope: !0, inlinedAt: !1)',
    )
    assert (chains(stages, "ttir", "x.y"), chains(stages, "llir", "ret")) == ({(("a.py", 1),)}, {(("a.py", 3),)})
    assert len(chains(stages, "ttgir", "x.y").pop()) == 64
    assert stages.problems == ["Gluon IR could not be parsed, so it is shown without source lines."]


HUGE = "9" * 5000
BOTTOMLESS = "".join(f"\n!{n} = !DILocation(line: 1, scope: !0, inlinedAt: !{n + 1})" for n in range(1, 5000))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        pytest.param("ttir", f'x.y loc("/a.py":{HUGE}:1)', id="ttir line"),
        pytest.param("llir", f"ret, !dbg !1\n!1 = !DILocation(line: {HUGE}, scope: !0)", id="llir line"),
        pytest.param("llir", f'ret, !dbg !1\n!0 = !DIFile(filename: "a", directory: "/"){BOTTOMLESS}', id="llir depth"),
        pytest.param("ptx", f'.loc 1 {HUGE} 0\nret;\n.file 1 "/a.py"', id="ptx line"),
        pytest.param("sass", f'//## File "/a.py", line {HUGE}', id="sass line"),
    ],
)
def test_a_stage_with_an_absurd_location_is_shown_unmapped(name, text):
    stages = parsed(**{name: text})
    [problem] = stages.problems
    assert "could not be parsed" in problem
    assert stages.listing(name).text == text
    assert not any(stages.listing(name).locations)
