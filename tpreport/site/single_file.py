"""A whole site as one HTML file: the index, with every other file embedded for its script to open."""

from pathlib import Path

from markupsafe import escape

from tpreport.site.stage_data import deflated

_STYLE = '<link rel="stylesheet" href="assets/report.css">'
_SCRIPT = '<script src="assets/report.js"></script>'


def write_single_file(path: Path, site: Path, names: list[str]) -> None:
    def text(name: str) -> str:
        return (site / name).read_text(encoding="utf-8")

    head, _, tail = text("index.html").partition(_SCRIPT)
    with path.open("w", encoding="utf-8") as file:
        file.write(head.replace(_STYLE, f"<style>{text('assets/report.css')}</style>", 1))
        file.write("<noscript>This file needs JavaScript to open its kernel pages and downloads.</noscript>\n")
        for name in names:
            if not name.startswith("assets/report."):
                packed = deflated((site / name).read_bytes())
                file.write(f'<script type="text/plain" data-file="{escape(name)}">{packed}</script>\n')
        file.write(f"<script>{text('assets/report.js')}</script>{tail}")
