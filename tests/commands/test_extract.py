from helpers import EXAMPLE_LOGS, cli


def test_extract_writes_the_stages_and_source_of_each_variant(tmp_path):
    cli("extract", EXAMPLE_LOGS, "--kernel", "centre", "-o", tmp_path)
    [ptx] = tmp_path.rglob("*.ptx")
    [amdgcn] = tmp_path.rglob("*.amdgcn")
    assert ".entry centre" in ptx.read_text()
    assert "def centre(" in amdgcn.with_suffix(".py").read_text()
