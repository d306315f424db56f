"""The errors of all kernels."""

from markupsafe import Markup
from msgspec import Struct

from tpreport.model.values import clip
from tpreport.site.context import IndexPage
from tpreport.site.markdown import code_spans
from tpreport.site.sections.links import Link
from tpreport.site.sections.text import distinct
from tpreport.wording import plural

MOST_PER_KERNEL = 3


class Failure(Struct):
    kernel: Link
    message: Markup


class Failures(Struct):
    title: str
    failures: list[Failure]


def build(page: IndexPage) -> Failures | None:
    count = sum(finding.severity == "error" for kernel in page.report.kernels for finding in kernel.findings)
    if not count:
        return None
    failures = []
    for kernel in page.report.kernels:
        link = Link(clip(kernel.name), kernel.page)
        messages = distinct(finding.message for finding in kernel.findings if finding.severity == "error")
        failures += [Failure(link, code_spans(message)) for message in messages[:MOST_PER_KERNEL]]
    return Failures(plural(count, "failure"), failures)
