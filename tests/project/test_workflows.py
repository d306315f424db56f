"""The CI recipes in the manual, and the project's own workflow."""

import re

import pytest
from helpers import ROOT, cli, execute


def test_workflows_pass_actionlint(actionlint):
    workflows = [path.read_text() for path in (ROOT / ".github/workflows").iterdir()]
    for name in ("artifact.yml", "pages.yml"):
        # As a local action, its inputs and metadata are checked too.
        workflows.append((ROOT / "docs/ci" / name).read_text().replace("OWNER/tpreport@main", "./"))
    for text in workflows:
        assert actionlint(text) == ""


@pytest.mark.parametrize("name", ["artifact.yml", "pages.yml", "gitlab.yml"])
def test_the_recipes_record_step(name, tmp_path):
    [line] = re.findall(r"tpreport run .*", (ROOT / "docs/ci" / name).read_text())
    (tmp_path / "kernels.py").write_text(
        (ROOT / "site_example/program.py").read_text().replace("    add_bias[", "    # ")
    )
    execute("bash", "-c", line, cwd=tmp_path)
    assert "matmul" in cli("info", tmp_path / "logs").stdout
