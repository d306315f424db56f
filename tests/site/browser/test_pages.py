"""Pages as a whole: the index, small screens, no scripts, and other tools' logs."""

import pytest
from browsing import visit
from helpers import page_of
from playwright.sync_api import expect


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


@pytest.mark.parametrize("name", ["zoo", "llama", "amd-gfx942", "v0.1-parsed"])
def test_corpus_pages_open(name, page, corpus, site_of):
    for path in sorted((site_of(corpus / name) / "kernels").iterdir())[:12]:
        expect(visit(page, path).last.locator(".row").first).to_be_visible()
