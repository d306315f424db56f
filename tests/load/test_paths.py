"""Which text counts as a path, and what is left of one."""

import pytest

from tpreport.load.paths import PrivateNames
from tpreport.model import Frame, Process, Run

NAMES = PrivateNames(
    Run(
        processes=[Process("p", user="zephyrine", home="/home/zephyrine", cwd="/home/zephyrine/my (old) work")],
        stacks={"s": (Frame("/home/zephyrine/my (old) work/pkg/a.py", 1, "f", ""),)},
    )
)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("no /projects/acme/tables.bin here", "no tables.bin here"),
        ("no /projects/acme/tables.bin.", "no tables.bin."),
        ("open('/mnt/team drive/acme/t.bin')", "open('t.bin')"),
        ('"/x/one, two; three: four five six/t.bin"', '"t.bin"'),
        ("read /mnt/team drive/acme/t.bin twice", "read t.bin twice"),
        ("read /Volumes/My Big Disk/acmé/t.bin", "read t.bin"),
        ("PATH=/a/acme/bin:/b/acme/lib", "PATH=bin:lib"),
        ("file:///projects/acme/t.bin", "t.bin"),
        ("/acme/kernels/k.py:12:4: error", "k.py:12:4: error"),
        ("/acme/bin/ptxas -v /acme/tmp/k.ptx -o /acme/tmp/k.o", "ptxas -v k.ptx -o k.o"),
        ("in /acme/a.py and/or elsewhere", "in a.py and/or elsewhere"),
        ('File "/home/zephyrine/my (old) work/pkg/a.py", line 1', 'File "pkg/a.py", line 1'),
        ("at /home/zephyrine/my (old) work/pkg/a.py:1", "at pkg/a.py:1"),
        ("/acme/env/lib/python3.12/site-packages/triton/jit.py", "triton/jit.py"),
        ("in /home/zephyrine", "in ."),
    ],
)
def test_a_path_is_cut_to_what_is_not_private(text, shown):
    assert NAMES.without_paths(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        "a / b / c",
        "a/b/c",
        "(a + b)/c/d",
        "x // 2 // y",
        "https://github.com/triton-lang/triton/issues",
        "/* a */ /*0040*/",
        "'/'.join(parts) + '/'",
        "0/1",
    ],
)
def test_other_slashes_stay(text):
    assert NAMES.without_paths(text) == text
