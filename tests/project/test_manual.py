"""The manual keeps up with the command line."""

import re

import pytest
from helpers import ROOT, cli


@pytest.mark.parametrize("command", ["build", "run", "info", "reproduce", "diff", "extract", "export"])
def test_the_manual_covers_every_option(command):
    manual = (ROOT / "docs/reference.md").read_text()
    options = set(re.findall(r"--[a-z-]+", cli(command, "--help").stdout)) - {"--help"}
    assert options
    assert [option for option in options if option not in manual] == []
