"""Groups variants into kernels, and gives both the names that links and files use."""

import hashlib
import re
from collections import defaultdict
from typing import NamedTuple

from tpreport.file_names import base_name
from tpreport.model import Kernel, Variant
from tpreport.model.variants import short_id

LONGEST_STEM = 60


class _Identity(NamedTuple):
    """A name is not enough: Inductor gives one name to many functions."""

    name: str
    source: str


class Kernels:
    def __init__(self) -> None:
        self._by_identity: dict[_Identity, Kernel] = {}
        self._by_hash: dict[str | None, Kernel] = {}
        self._namesakes: dict[str, dict[str, Kernel]] = defaultdict(dict)  # by name, then by source
        self._ids: set[str] = set()

    def add(self, variant: Variant) -> None:
        variant.id = short_id(variant.hash)
        while variant.id in self._ids:
            variant.id = short_id(_sha256(variant.id + variant.hash))
        self._ids.add(variant.id)
        source = variant.definitions[0].source.rstrip() if variant.definitions else ""
        kernel = self._kernel(_Identity(variant.name, source))
        kernel.variants.append(variant)
        self._by_hash[variant.hash] = kernel
        for name in (variant.name, str(variant.metadata.get("name"))):
            self._namesakes[name][source] = kernel

    def find(self, digest: str | None, name: str) -> Kernel:
        """The kernel of a launch or a tuning, whose variant the logs may lack."""
        if digest in self._by_hash:
            return self._by_hash[digest]
        namesakes = list(self._namesakes[name].values())
        return namesakes[0] if len(namesakes) == 1 else self._kernel(_Identity(name, ""))

    def _kernel(self, identity: _Identity) -> Kernel:
        if identity not in self._by_identity:
            self._by_identity[identity] = Kernel(identity.name, slug="")
        return self._by_identity[identity]

    def finish(self) -> list[Kernel]:
        taken: set[str] = set()
        for identity in sorted(self._by_identity):
            kernel = self._by_identity[identity]
            kernel.slug = _slug(kernel, identity.source, taken)
            taken.add(kernel.slug.lower())
        return sorted(self._by_identity.values(), key=lambda kernel: (kernel.name, kernel.slug))


def _slug(kernel: Kernel, source: str, taken: set[str]) -> str:
    """It depends on the name and the file's name, so links outlive edits to the kernel and other builds."""
    files = [base_name(variant.definitions[0].file) for variant in kernel.variants if variant.definitions]
    seed = f"{kernel.name}\n{min(files, default='')}"
    safe_name = re.sub(r"[^A-Za-z0-9_]+", "-", kernel.name)[:LONGEST_STEM]
    stem = safe_name.strip("_-") or "kernel"  # Jekyll hides a leading `_`
    while True:
        slug = f"{stem}-{_sha256(seed)[:6]}"
        if slug.lower() not in taken:  # some file systems ignore case
            return slug
        seed += f"\n{source}"


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
