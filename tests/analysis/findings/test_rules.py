"""The list of rules, and what each rule must come with."""

import re

from helpers import (
    ROOT,
)

from tpreport.analysis.findings import RULE_NAMES


def test_every_rule_file_is_listed_once():
    files = {path.stem for path in (ROOT / "tpreport/analysis/findings").glob("*.py")} - {"__init__", "rule"}
    assert sorted(name.replace("-", "_") for name in RULE_NAMES) == sorted(files)


def test_every_rule_is_explained():
    assert set(RULE_NAMES) == {path.stem for path in (ROOT / "templates/findings").iterdir()}


def test_the_manual_covers_every_rule():
    assert set(RULE_NAMES) == set(re.findall(r"findings/([a-z-]+)\.md", (ROOT / "docs/findings.md").read_text()))
