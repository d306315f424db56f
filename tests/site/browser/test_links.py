"""Links into a page."""

import pytest
from browsing import visit
from helpers import page_of
from playwright.sync_api import expect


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
