"""Templates hold layout only, and can be read."""

import pytest
from jinja2 import nodes

from tpreport.site.pages import INDEX_SECTIONS, KERNEL_SECTIONS
from tpreport.templating import TEMPLATES, new_environment

PAGES = sorted(path.relative_to(TEMPLATES).as_posix() for path in TEMPLATES.rglob("*.html"))
ALL = [*PAGES, "issue.md.jinja", "summary.md.jinja"]
COMPUTATION = (nodes.Add, nodes.Sub, nodes.Mul, nodes.Div, nodes.FloorDiv, nodes.Compare, nodes.Getitem, nodes.Filter)


@pytest.mark.parametrize("name", ALL)
def test_no_line_passes_120_columns(name):
    assert [line for line in (TEMPLATES / name).read_text().splitlines() if len(line) > 120] == []


@pytest.mark.parametrize("name", PAGES)
def test_a_page_template_computes_nothing(name):
    tree = new_environment().parse((TEMPLATES / name).read_text())
    assert list(tree.find_all(COMPUTATION)) == []


def test_every_section_template_is_on_a_page():
    listed = {section.template for section in INDEX_SECTIONS + KERNEL_SECTIONS}
    assert listed == set(PAGES) - {"page.html", "parts.html"}
