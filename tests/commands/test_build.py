import os
import shutil
import sys

import pytest
from helpers import EXAMPLE_LOGS, PROGRAMS, cli, execute, page_of, records, write_records

import tpreport

BUILD_AND_LIST_FILES_AND_MODULES = """
import sys, tpreport

opened = []

def audit(event, arguments):
    if event in ("open", "pickle.find_class"):
        opened.append(str(arguments[0]))

sys.addaudithook(audit)
tpreport.build("log", "site")
print(*opened, *sys.modules, sep="\\n")
"""


def test_build_opens_nothing_that_a_log_names_and_imports_no_compiler(peer_logs, tmp_path):
    write_records(tmp_path / "log", records(peer_logs))
    result = execute(sys.executable, "-c", BUILD_AND_LIST_FILES_AND_MODULES, cwd=tmp_path, env={"TPREPORT_JOBS": 1})
    touched = result.stdout.split("\n")
    assert "log" in touched
    assert not {"torch", "triton", "mkdocs", "material"} & set(touched)
    named_by_the_log = (str(PROGRAMS), str(peer_logs), os.environ["TRITON_CACHE_DIR"])
    assert not [name for name in touched if name.startswith(named_by_the_log)]


@pytest.mark.parametrize(
    ("kernel", "check", "status"),
    [("scale", "warning", 0), ("centre", "error", 0), ("centre", "warning", 1), ("add_bias", "error", 1)],
)
def test_fail_on(kernel, check, status, tmp_path):
    cli("build", EXAMPLE_LOGS, "-o", tmp_path, "--kernel", kernel, "--fail-on", check, status=status)
    assert page_of(tmp_path, kernel).exists()


def test_a_site_inside_the_log_folder_is_not_read_as_a_log(tmp_path):
    logs = shutil.copytree(EXAMPLE_LOGS, tmp_path / "logs")
    first = tpreport.build(logs, logs / "site")
    second = tpreport.build(logs, logs / "site")
    assert first.report == second.report
