"""The README's commands, run as written."""

import re
import shlex
import shutil
import sys

from helpers import ROOT, Page, cli


def test_the_readmes_commands(tmp_path):
    """The example program stands in for the reader's; it ends in a compile error."""
    shutil.copy(ROOT / "site_example/program.py", tmp_path / "train.py")
    lines = re.findall(r"(?m)^tpreport .*", (ROOT / "README.md").read_text())
    assert len(lines) >= 5
    for line in lines:
        words = [sys.executable if word == "python" else word for word in shlex.split(line, comments=True)[1:]]
        if words[0] == "run" and "--target" not in words:
            words[1:1] = ["--target", "sm_90"]
        cli(*words, cwd=tmp_path, status=int(words[0] == "run" or "--fail-on" in words))
    assert "add_bias" in Page(tmp_path / "site/index.html").text and (tmp_path / "report.html").exists()
