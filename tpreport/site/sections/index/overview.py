"""The top of the index: totals, where the run took place, and what the report gives away."""

from msgspec import Struct

from tpreport.analysis.summary import Environment
from tpreport.model.values import clip
from tpreport.site.context import IndexPage
from tpreport.site.sections.text import listed
from tpreport.wording import plural, size


class Overview(Struct, kw_only=True):
    title: str
    totals: list[str]
    environment: list[str]
    tensor_size: str  # empty if the report holds no tensor data
    blobs: str
    scrubbed: bool
    dry_targets: str
    notices: list[str]


def build(page: IndexPage) -> Overview:
    report, blobs = page.report, page.site.blobs
    return Overview(
        title=page.site.title,
        totals=[
            plural(len(report.kernels), "kernel"),
            plural(sum(len(kernel.variants) for kernel in report.kernels), "variant"),
            plural(sum(kernel.launches for kernel in report.kernels), "launch"),
        ],
        environment=_environment(report.environment),
        tensor_size=size(blobs.bytes) if blobs.sizes else "",
        blobs=plural(len(blobs.sizes), "blob"),
        scrubbed=page.site.run.scrubbed,
        dry_targets=listed(report.environment.dry_targets),
        notices=[clip(note) for note in report.notes],
    )


def _environment(where: Environment) -> list[str]:
    facts = []
    for package, versions in where.versions.items():
        name = package if package == "torch" else package.capitalize()
        facts.append(f"{name} {listed(versions)}")
    if where.targets:
        facts.append(listed(where.targets))
    facts.append(_gpus(where))
    if where.ranks:
        facts.append(plural(len(where.ranks), "rank"))
    return facts


def _gpus(where: Environment) -> str:
    if where.gpus:
        return listed(where.gpus)
    if where.targets and where.dry_targets == where.targets:
        return "no GPU"
    return "GPU model not recorded"
