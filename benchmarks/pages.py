"""The slowest moments in Chromium: python benchmarks/pages.py SITE...

For each site: its index, its largest page, and every stage of the variant with the most IR.
"""

import json
import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

# Milliseconds from the start of navigation, or of an action, until the next frame has been drawn.
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
LOADED = f"""async () => {{
    while (document.querySelector("#explorer:not([data-shown])")) await new Promise((done) => setTimeout(done, 2));
    await {PAINTED};
    return performance.now();
}}"""
ACTION = f"""async (selector) => {{
    const target = [...document.querySelectorAll(selector)].at(-1), start = performance.now();
    target.click();
    await {PAINTED};
    return performance.now() - start;
}}"""


def visit(browser, url, selector):
    """The middle of three cold visits: the time to show the page, and to answer a click."""
    times = []
    for _ in range(3):
        page = browser.new_page(viewport={"width": 1500, "height": 900})
        page.goto(url, wait_until="commit")
        page.wait_for_function("typeof tp === 'object' && document.readyState !== 'loading'", polling=5)
        shown = page.evaluate(LOADED)
        page.wait_for_timeout(300)
        times.append((shown, page.evaluate(ACTION, selector)))
        page.close()
    return [sorted(column)[1] for column in zip(*times)]


def main(sites):
    print("| site | page | on screen, ms | click, ms |\n| --- | --- | ---: | ---: |")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        for site in (Path(site).absolute() for site in sites):
            kernels = json.loads((site / "report.json").read_text())["kernels"]
            largest = max(site.glob("kernels/*"), key=lambda path: path.stat().st_size)
            variants = [(kernel["page"], variant) for kernel in kernels for variant in kernel["variants"]]
            page, variant = max(variants, key=lambda pair: (site / f"data/{pair[1]['hash'][:8]}.js").stat().st_size)
            link = f"{(site / page).as_uri()}#v={variant['hash'][:8]}"
            line = ".pane:first-child .row.linked"
            stages = [visit(browser, f"{link}&b={stage}", line) for stage in variant["stages"]]
            rows = {
                f"index of {len(kernels):,}": visit(browser, (site / "index.html").as_uri(), "th:nth-child(2) button"),
                "largest page": visit(browser, largest.as_uri(), line),
                "slowest stage": list(map(max, zip(*stages))),
            }
            for name, (shown, click) in rows.items():
                print(f"| {site.name} | {name} | {shown:.0f} | {click:.0f} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
