"""A report away from where it was built: on a web server, and as one file."""

import functools
import http.server
import shutil
import sys
import threading

from helpers import PROGRAMS, cli, execute, record
from playwright.sync_api import expect


def test_under_a_sub_path_with_copy_as_issue(page, site):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_port}/{site.name}/")
        page.locator("#failures a").first.click()
        page.wait_for_selector("#explorer[data-shown]")
        page.get_by_text("Copy as issue").click()
        issue = page.evaluate("navigator.clipboard.readText()")
        server.shutdown()
    for words in (
        "### Describe the bug",
        "Traceback",
        "```python",
        "def add_bias(",
        "### Environment details",
        "Triton: 3",
        page.url,
    ):
        assert words in issue


def test_one_file_carries_a_failure_from_logs_to_a_running_script(page, tmp_path):
    original = record(tmp_path / "logs", PROGRAMS / "failures.py", "frontend", status=1).stderr
    cli("build", tmp_path / "logs", "-o", tmp_path / "report.html")
    shutil.rmtree(tmp_path / "logs")
    (tmp_path / "elsewhere").mkdir()
    page.goto((tmp_path / "report.html").rename(tmp_path / "elsewhere/bug.html").as_uri())
    page.locator("#kernel-table").get_by_text("scatter").click()
    page.locator(".pane .row", has_text="tl.store").click()
    page.reload()
    expect(page.locator(".pane").last.locator(".current")).to_be_visible()
    page.click(".home")
    page.locator("#failures a").click()
    page.get_by_text("Show the script").click()
    expect(page.locator("pre.script .k").first).to_have_text("import")
    with page.expect_download() as download:
        page.click(".button.primary")
    download.value.save_as(script := tmp_path / "elsewhere" / download.value.suggested_filename)
    again = execute(sys.executable, script, status=1).stderr
    assert again[again.rindex("CompilationError") :] == original[original.rindex("CompilationError") :]
