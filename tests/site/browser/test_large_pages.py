"""Very long stages and very many variants."""

from browsing import visit
from helpers import page_of, records, write_records
from playwright.sync_api import expect

import tpreport


def test_an_unknown_stage_of_200000_lines_scrolls(page, peer_logs, tmp_path):
    items = records(peer_logs)
    items[0]["payload"]["file_content"]["add.newir"] = "\n".join(f"<b>line {n}</b>" for n in range(200_000))
    tpreport.build(write_records(tmp_path / "log", items), tmp_path / "site")
    pane = visit(page, page_of(tmp_path / "site", "add"), "#a=newir").nth(1)
    pane.locator(".view").evaluate("view => (view.scrollTop = view.scrollHeight)")
    expect(pane.locator(".row").last).to_have_text("<b>line 199999</b>")
    assert pane.locator(".row").count() < 100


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
