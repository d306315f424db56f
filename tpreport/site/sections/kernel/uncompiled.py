"""Says why the page of a kernel without variants lacks the sections about code."""

from msgspec import Struct

from tpreport.site.context import KernelPage


class Uncompiled(Struct):
    """The text is fixed."""


def build(page: KernelPage) -> Uncompiled | None:
    return None if page.kernel.variants else Uncompiled()
