from helpers import EXAMPLE_LOGS, cli


def test_info_json_is_report_json(site_of):
    assert cli("info", EXAMPLE_LOGS, "--json").stdout == (site_of(EXAMPLE_LOGS) / "report.json").read_text()
