"""What a built site holds, and where it can be put."""

import re
import sys

import pytest
from helpers import EXAMPLE_LOGS, ROOT, Page, check_links, cli, contents, execute, page_of, records, write_records

import tpreport


def test_links_resolve_and_names_suit_jekyll(site_of):
    site = site_of(EXAMPLE_LOGS)
    assert check_links(site) > 100
    assert not [path for path in site.rglob("*") if path.name[0] in "_." or path.suffix == ".md"]
    assert "real tensor data" in Page(site / "index.html").text


@pytest.mark.parametrize("name", ["zoo", "llama", "liger", "amd-gfx942", "launch-only"])
def test_corpus_links_resolve(name, corpus, site_of):
    assert check_links(site_of(corpus / name))


@pytest.mark.parametrize("name", ["site", "report.zip", "report.html"])
def test_the_same_logs_give_the_same_bytes(name, tmp_path):
    for jobs in (1, 2):
        variables = {"TPREPORT_JOBS": jobs, "PYTHONHASHSEED": jobs}
        cli("build", EXAMPLE_LOGS, "-o", tmp_path / str(jobs) / name, env=variables)
    assert contents(tmp_path / "1") == contents(tmp_path / "2")


def test_the_committed_example_is_current(tmp_path):
    tpreport.build(EXAMPLE_LOGS, tmp_path, title="Example report", notes=ROOT / "site_example/notes.md")
    committed, fresh = contents(ROOT / "site_example/site"), contents(tmp_path)
    assert committed.keys() == fresh.keys()
    assert committed["report.json"] == fresh["report.json"]
    assert sum(map(len, contents(ROOT / "site_example").values())) < 3_000_000


def test_huge_values_and_histories_give_small_pages(peer_logs, tmp_path):
    items = records(peer_logs)
    launch = next(item for item in items if item["event_type"] == "launch")
    for argument in launch["extracted_args"].values():
        argument.pop("tensor_hash", None)

    def launch_with(name, value):
        argument = {"type": type(value).__name__, "value": value}
        return launch | {"stack": [], "extracted_args": launch["extracted_args"] | {name: argument}}

    items += [launch_with("n", n) for n in range(10_000)]
    items.insert(1, launch_with("BLOCK", "x" * 4_000_000))
    tpreport.build(write_records(tmp_path / "log", items), tmp_path / "site")
    page = page_of(tmp_path / "site", "add")
    assert page.stat().st_size < 250_000
    assert "cut from 4,000,002 characters" in Page(page).text
    assert "all lie from 0 to 9999" in Page(page).text


def test_notes_are_markdown_without_html_or_images(tmp_path):
    notes = tmp_path / "notes.md"
    notes.write_text("**Slow** <boom> ![x](http://example.invalid/x.png)\n```ttir\n%0 = tt.load %p\n```")
    cli("build", EXAMPLE_LOGS, "-o", tmp_path / "site", "--notes", notes, "--title", "Bug 1")
    html = (tmp_path / "site/index.html").read_text()
    assert "<strong>Slow</strong> &lt;boom&gt;" in html
    assert "<img" not in html
    assert "<h1>Bug 1</h1>" in html
    assert '<span class="nf">tt.load</span>' in html


def test_the_indentation_of_templates_stays_out_of_pages(site_of):
    for path in site_of(EXAMPLE_LOGS).rglob("*.html"):
        outside_listings = re.sub(r"<pre.*?</pre>", "", path.read_text(), flags=re.DOTALL)
        assert "\n " not in outside_listings, path
        assert not re.search(r"\s<td|\s</tr>", outside_listings), path  # the filter reads a row's first and last child


def test_inside_a_strict_mkdocs_project(tmp_path):
    tpreport.build(EXAMPLE_LOGS, tmp_path / "docs/report")
    (tmp_path / "docs/index.md").write_text("# Home\n[Kernels](report/index.html)\n")
    (tmp_path / "mkdocs.yml").write_text("site_name: Test\ntheme:\n  name: material\n")
    execute(sys.executable, "-m", "mkdocs", "build", "--strict", cwd=tmp_path)
    assert contents(tmp_path / "site/report") == contents(tmp_path / "docs/report")
