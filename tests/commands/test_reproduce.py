"""`tpreport reproduce`."""

from helpers import by_name, cli
from script_tools import made

import tpreport


def test_reproduce_any_launch_variant_or_template(recorded, tmp_path):
    logs = recorded("zoo.py", "sm_90")

    def reproduce(*options, **others):
        return cli("reproduce", logs, "-o", tmp_path, *options, **others)

    path = tmp_path / reproduce("--kernel", "add", "--launch", 1).stdout.strip()
    assert made(path)["n"] == 4096 and "Data:     from saved blobs" in path.read_text()
    trial = by_name(tpreport.read(logs).kernels)["matmul"].variants[1]
    assert made(reproduce("--variant", trial.id).stdout.strip())["BM"] == 128
    (tmp_path / "harness.jinja").write_text("{{ script.kernel }}\nGRID = {{ script.grid }}\n")
    text = (
        tmp_path / reproduce("--kernel", "fill", "--template", tmp_path / "harness.jinja").stdout.strip()
    ).read_text()
    assert text.startswith("@triton.jit\ndef fill(") and text.endswith("GRID = (1, 1, 1)\n")
    assert "there is no launch 99" in reproduce("--kernel", "add", "--launch", 99, status=2).stderr
    assert "13 kernels match" in reproduce(status=2).stderr
    path.write_text("# my edits")
    assert "may hold your edits" in reproduce("--kernel", "add", "--launch", 1, status=2).stderr
