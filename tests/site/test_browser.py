import functools
import http.server
import json
import shutil
import sys
import threading

import pytest
from helpers import EXAMPLE_LOGS, PROGRAMS, ROOT, cli, execute, page_of, record, records, write_records
from playwright.sync_api import expect

import tpreport

DOT = next(
    at for at, line in enumerate((ROOT / "site_example/program.py").read_text().split("\n"), 1) if "tl.dot(" in line
)


@pytest.fixture
def site(site_of):
    return site_of(EXAMPLE_LOGS)


def visit(page, path, fragment=""):
    page.goto(path.as_uri() + fragment)
    page.wait_for_selector("#explorer[data-shown]")
    return page.locator(".pane")


def variant(site, target):
    kernel = next(one for one in json.loads((site / "report.json").read_text())["kernels"] if one["name"] == "matmul")
    return next(one["hash"][:8] for one in reversed(kernel["variants"]) if one["target"] == target)


@pytest.mark.parametrize(
    ("target", "stage", "opcode"),
    [("sm_90", "ptx", "wgmma.mma_async"), ("sm_90", "sass", "HGMMA"), ("gfx942", "amdgcn", "v_mfma")],
)
def test_a_click_marks_counterparts_both_ways(target, stage, opcode, page, site):
    python, ttir, machine = visit(page, page_of(site, "matmul"), f"#v={variant(site, target)}&a=ttir&b={stage}").all()
    python.locator(".row", has_text="tl.dot(").click()
    expect(ttir.locator(".current")).to_contain_text("tt.dot")
    marked = [text for text in ttir.locator(".marked").all_inner_texts() if "scf.yield" not in text]
    assert len(marked) == 1  # Triton 3.6 also gives a loop's last line the `yield`
    total = int(machine.locator("output").inner_text().split()[-1])
    assert python.locator(".current .count").get_attribute("data-count") == str(total)
    for _ in range(total):
        if opcode in machine.locator(".current").inner_text():
            break
        machine.locator("[name=next]").click()
    python.locator(".row", has_text="def matmul").click()
    page.fill("[name=search]", opcode)
    machine.locator(".current").click()
    expect(python.locator(".marked")).to_contain_text(["tl.dot("])
    assert f"line={stage}:" in page.url


def test_inlined_code_shows_its_chain_and_a_deep_link_restores_it(page, site):
    _, ttgir, _ = visit(page, page_of(site, "matmul"), "#a=ttir&b=llir").all()
    page.fill("[name=search]", "arith.cmpf")
    ttgir.locator(".current").click()
    before = page.locator(".marked").all_inner_texts()
    link = page.url
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator(".chain")).to_have_text(f"program.py:12 ← inlined at program.py:{DOT + 1}")
    expect(page.locator(".pane").first.locator(".marked")).to_contain_text(["leaky_relu(total)", "tl.where"])
    assert page.locator(".marked").all_inner_texts() == before
    assert page.locator(".pane select").last.input_value() == "llir"


@pytest.mark.parametrize(
    "fragment", ["#nothing", "#v=00000000", "#a=wasm", "#line=program.py:999", "#line=ttir:99999", "#zoom=2"]
)
def test_an_unknown_fragment_says_so(fragment, page, site):
    visit(page, page_of(site, "matmul"), fragment)
    expect(page.locator("#notice")).to_contain_text("This page has no")


def test_a_findings_link_leads_to_its_line(page, site):
    python = visit(page, page_of(site, "add_bias")).first
    page.locator(".places a").first.click()
    expect(python.locator(".current")).to_contain_text("x + bias")
    expect(page.locator("#notice")).to_be_hidden()


def test_variant_diff(page, site):
    visit(page, page_of(site, "scale"), "#a=ttir")
    first, second = page.locator("[name=diff] option").all_inner_texts()[1:3]
    page.select_option("[name=variant]", first)
    page.select_option("[name=diff]", second)
    expect(page.locator(".chain")).to_contain_text("1 lines removed, 1 added")
    assert (
        page.locator(".added").inner_text().count("divisibility")
        == page.locator(".removed").inner_text().count("divisibility") + 1
    )
    page.select_option("[name=diff]", first)
    expect(page.locator(".chain")).to_contain_text("0 lines removed, 0 added")


def test_line_diff_is_minimal_and_rebuilds_both_sides(page, site):
    visit(page, page_of(site, "scale"))
    lines = page.evaluate("""() => {
        const doc = (text) => ({ lines: [...text], quiet: [...[...text].keys()], language: "text" });
        return tp.lineDiff(doc("ABCABBA"), doc("CBABAC")).lines;
    }""")
    sides = ["".join(line[1] for line in lines if line[0] != sign) for sign in "+-"]
    assert sides == ["ABCABBA", "CBABAC"] and sum(line[0] != " " for line in lines) == 5


def test_keyboard_noise_resize_copy_and_download(page, site):
    python, ttgir, _ = visit(page, page_of(site, "matmul"), f"#line=program.py:{DOT - 1}").all()
    python.locator(".view").press("ArrowDown")
    expect(python.locator(".current")).to_contain_text("tl.dot(")
    height = ttgir.locator(".sheet").bounding_box()["height"]
    page.uncheck("[name=quiet]")
    page.wait_for_function("height => document.querySelectorAll('.sheet')[1].offsetHeight > height", arg=height)
    width = python.bounding_box()["width"]
    page.locator(".splitter").first.press("ArrowRight")
    assert python.bounding_box()["width"] == pytest.approx(width + 40, abs=2)
    ttgir.locator("[name=copy]").click()
    with page.expect_download() as download:
        ttgir.locator("[name=download]").click()
    assert page.evaluate("navigator.clipboard.readText()") + "\n" == download.value.path().read_text()
    assert "tt.func public @matmul" in download.value.path().read_text()


def test_index_sorts_filters_and_switches_scheme(page, site):
    page.goto((site / "index.html").as_uri())
    names = page.locator("#kernel-table tbody tr:visible a")
    expect(names.first).to_have_text("add_bias")
    page.get_by_role("button", name="Launches").click()
    expect(names.first).to_have_text("matmul")
    page.fill("[data-filter]", "spills")
    expect(names).to_have_text(["centre"])
    page.click("[data-action=theme]")
    page.reload()
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")


def test_nothing_overflows_a_phone(page, site):
    page.set_viewport_size({"width": 375, "height": 700})
    for path in site.rglob("*.html"):
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach((details) => (details.open = true))")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, path.name


def test_readable_with_scripts_off(chromium, site):
    page = chromium.new_context(java_script_enabled=False).new_page()
    page.goto(page_of(site, "centre").as_uri())
    expect(page.locator("#sources")).to_contain_text("def centre", use_inner_text=True)
    expect(page.locator("a[download]").first).to_be_visible()
    page.context.close()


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


def test_an_unknown_stage_of_200000_lines_scrolls(page, peer_logs, tmp_path):
    items = records(peer_logs)
    items[0]["payload"]["file_content"]["add.newir"] = "\n".join(f"<b>line {n}</b>" for n in range(200_000))
    tpreport.build(write_records(tmp_path / "log", items), tmp_path / "site")
    pane = visit(page, page_of(tmp_path / "site", "add"), "#a=newir").nth(1)
    pane.locator(".view").evaluate("view => (view.scrollTop = view.scrollHeight)")
    expect(pane.locator(".row").last).to_have_text("<b>line 199999</b>")
    assert pane.locator(".row").count() < 100


@pytest.mark.parametrize("name", ["zoo", "llama", "amd-gfx942", "v0.1-parsed"])
def test_corpus_pages_open(name, page, corpus, site_of):
    for path in sorted((site_of(corpus / name) / "kernels").iterdir())[:12]:
        expect(visit(page, path).last.locator(".row").first).to_be_visible()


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


def test_a_kernel_with_many_variants_loads_its_folds_on_demand(page, peer_logs, tmp_path):
    first = records(peer_logs)[0]
    metadata = first["payload"]["metadata"]
    items = [first | {"payload": first["payload"] | {"metadata": metadata | {"hash": f"{n:064x}"}}} for n in range(200)]
    tpreport.build(write_records(tmp_path / "log", items), tmp_path / "site")
    visit(page, page_of(tmp_path / "site", "add"))
    assert page_of(tmp_path / "site", "add").stat().st_size < 700_000
    last = page.locator("details.variant").last
    last.locator("summary").click()
    expect(last).to_contain_text("PTX instructions")
    page.get_by_text("Scripts for 199 more variants").click()
    page.locator(".reproducer").last.get_by_text("Copy").click()
    page.wait_for_selector("button.done")
    script = tmp_path / "site/kernels" / page.locator(".reproducer a").last.get_attribute("href")
    assert page.evaluate("navigator.clipboard.readText()") == script.read_text()
    assert len(list(script.parent.iterdir())) == 200  # though all hashes start alike
