"""Comparing two variants' stages."""

from browsing import visit
from helpers import page_of
from playwright.sync_api import expect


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
        return lineDiff(doc("ABCABBA"), doc("CBABAC")).lines;
    }""")
    sides = ["".join(line[1] for line in lines if line[0] != sign) for sign in "+-"]
    assert sides == ["ABCABBA", "CBABAC"] and sum(line[0] != " " for line in lines) == 5
