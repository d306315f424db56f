"""`pytest --tpreport`."""

import json
import sys

import pytest
from helpers import PROGRAMS, Page, execute, page_of


@pytest.mark.parametrize("workers", ["0", "2"])
def test_pytest_plugin(workers, tmp_path):
    (tmp_path / "test_kernels.py").write_text(
        "import pytest, torch\nfrom zoo import add\n"
        "@pytest.mark.parametrize('n', [16, 32, 48])\n"
        "def test_add(n):\n    x = torch.zeros(64)\n    add[(1,)](x, x, x, n, BLOCK=64)\n    assert n < 48\n"
    )
    command = [sys.executable, "-m", "pytest", "-n", workers, "--tpreport", "site", "--tpreport-target", "gfx942"]
    result = execute(*command, cwd=tmp_path, env={"PYTHONPATH": PROGRAMS}, status=1)
    assert "1 kernel, 1 variant, 3 launches" in result.stdout
    text = Page(page_of(tmp_path / "site", "add")).text
    assert all(f"test_kernels.py::test_add[{n}]" in text for n in (16, 32, 48))
    assert json.loads((tmp_path / "site/report.json").read_text())["kernels"][0]["findings"] == []
