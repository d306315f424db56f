"""The linked panes: marking counterparts, and their controls."""

import json

import pytest
from browsing import visit
from helpers import ROOT, page_of
from playwright.sync_api import expect

SOURCE = (ROOT / "site_example/program.py").read_text().split("\n")
DOT = next(number for number, line in enumerate(SOURCE, 1) if "tl.dot(" in line)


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
