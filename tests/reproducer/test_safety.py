"""What a script will not do."""

import ast

import pytest
from helpers import Page, page_of, records, write_records
from script_tools import scripts

import tpreport


def test_addresses_in_tensors_are_called_unsafe(recorded, site_of):
    assert "Replay is unsafe" in Page(page_of(site_of(recorded("awkward.py", "sm_90")), "through_addresses")).text


@pytest.mark.parametrize(
    "value",
    [
        {"kind": "symbol", "module": "os", "name": "system"},
        {"kind": "symbol", "module": "triton.language", "name": "x; boom()"},
        {
            "kind": "group",
            "type": "eval",
            "module": "builtins",
            "items": [{"kind": "scalar", "type": "str", "text": "boom()"}],
        },
        {"kind": "scalar", "type": "str", "text": '\'); boom(); (\'\n"""'},
    ],
)
def test_recorded_values_are_only_ever_literals(value, recorded, tmp_path):
    items = records(recorded("small.py", "sm_90"))
    for item in items:
        if isinstance(item, dict) and item.get("constants"):
            item["constants"] = dict.fromkeys(item["constants"], value)
    tpreport.build(write_records(tmp_path / "log", items), tmp_path / "site", kernels="add")
    assert len(scripts(tmp_path / "site")) == 2
    for script in scripts(tmp_path / "site"):
        nodes = ast.walk(ast.parse(script.read_text()))
        assert not {"boom", "eval", "system"} & {
            getattr(node, "id", None) or getattr(node, "name", None) for node in nodes
        }
