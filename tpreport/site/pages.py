"""Which sections each page has, and how they are put together.

To add a section, write its builder in `sections/`, its template in `templates/`, and a line in a list below.
"""

from collections.abc import Callable

from markupsafe import Markup
from msgspec import Struct

from tpreport.model.values import clip
from tpreport.site.context import IndexPage, KernelPage
from tpreport.site.folds import Folds
from tpreport.site.rendering import render_html
from tpreport.site.sections.index import baseline, failures, kernels, notes, overview, skipped
from tpreport.site.sections.index import findings as run_findings
from tpreport.site.sections.kernel import (
    autotuning,
    changes,
    details,
    explorer,
    findings,
    hardware,
    header,
    launches,
    reproducers,
    tensors,
    uncompiled,
    variants,
)
from tpreport.site.sections.links import Link

LONGEST_TAB_TITLE = 80


class Section[Page](Struct):
    build: Callable[[Page], Struct | None]  # gives the template's `view`; None leaves the section out
    template: str
    menu: Link | None = None


INDEX_SECTIONS: list[Section[IndexPage]] = [
    Section(overview.build, "index/overview.html"),
    Section(run_findings.build, "index/findings.html"),
    Section(failures.build, "index/failures.html"),
    Section(skipped.build, "index/skipped.html"),
    Section(notes.build, "index/notes.html"),
    Section(baseline.build, "index/baseline.html"),
    Section(kernels.build, "index/kernels.html"),
]

KERNEL_SECTIONS: list[Section[KernelPage]] = [
    Section(header.build, "kernel/header.html"),
    Section(findings.build, "kernel/findings.html"),
    Section(changes.build, "kernel/changes.html"),
    Section(uncompiled.build, "kernel/uncompiled.html"),
    Section(reproducers.build, "kernel/reproducers.html", Link("Reproduce", "#reproduce")),
    Section(variants.build, "kernel/variants.html", Link("Variants", "#variants")),
    Section(explorer.build, "kernel/explorer.html", Link("Code", "#code")),
    Section(launches.build, "kernel/launches.html", Link("Launches", "#launches")),
    Section(hardware.build, "kernel/hardware.html", Link("Hardware", "#hardware")),
    Section(autotuning.build, "kernel/autotuning.html", Link("Autotuning", "#autotuning")),
    Section(tensors.build, "kernel/tensors.html", Link("Tensors", "#tensors")),
    Section(details.build, "kernel/details.html", Link("Details", "#details")),
]


class Layout(Struct):
    """What surrounds the sections of a page."""

    tab_title: str
    site_title: str
    root: str  # the way from the page to the top of the site
    menu: list[Link] = []
    sections: list[Markup] = []


def index_html(page: IndexPage) -> str:
    return _html(INDEX_SECTIONS, page, Layout(page.site.title, page.site.title, root=""), folds=None)


def kernel_html(page: KernelPage, folds: Folds) -> str:
    tab_title = f"{clip(page.summary.name, LONGEST_TAB_TITLE)} · {page.site.title}"
    return _html(KERNEL_SECTIONS, page, Layout(tab_title, page.site.title, root="../"), folds)


def _html[Page](sections: list[Section[Page]], page: Page, layout: Layout, folds: Folds | None) -> str:
    for section in sections:
        view = section.build(page)
        if view is None:
            continue
        layout.sections.append(render_html(section.template, view=view, folds=folds))
        if section.menu:
            layout.menu.append(section.menu)
    return render_html("page.html", view=layout)
