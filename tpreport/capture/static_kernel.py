"""Presents a kernel of Inductor's static launcher as Triton's own, from the files in Triton's cache.

Inductor keeps only the binary of such a kernel, and on a warm cache it never calls Triton at all.
"""

import json
from collections import namedtuple
from functools import cached_property
from pathlib import Path
from typing import Any

from tpreport.capture.journal import cuda

_BINARIES = (".cubin", ".hsaco")


class StaticKernel:
    """It has what `Compilations` and `Launches` read of a `CompiledKernel`."""

    def __init__(self, static: Any, function: Any, compile_meta: dict[str, Any]) -> None:
        self.hash: str = static.hash
        self.name: str = static.name
        self._function = function
        self._compile_meta = compile_meta

    @cached_property
    def src(self) -> Any:
        from triton.compiler import ASTSource

        meta = self._compile_meta
        return ASTSource(self._function, meta["signature"], meta["constants"], meta["configs"][0])

    def with_constants(self, passed: tuple[Any, ...]) -> tuple[Any, ...]:
        """All of a launch's arguments. The static launcher is given only those that are not compiled in."""
        arguments = list(passed)
        for (position,), value in sorted(self.src.constants.items()):
            arguments.insert(position, value)
        return tuple(arguments)

    @cached_property
    def metadata(self) -> Any:
        paths = [path for path in self._files() if path.suffix == ".json"]
        if not paths:
            raise FileNotFoundError("Inductor's cache has only the binary of a kernel")
        fields = json.loads(paths[0].read_text())
        return namedtuple("Metadata", fields)(**fields)

    @property
    def asm(self) -> dict[str, str | bytes]:
        return {
            path.suffix[1:]: path.read_bytes() if path.suffix in _BINARIES else path.read_text()
            for path in self._files()
            if path.suffix != ".json"
        }

    def _files(self) -> list[Path]:
        from torch._inductor.runtime.runtime_utils import triton_cache_dir, triton_hash_to_path_key

        device = self._compile_meta.get("device")
        if device is None:  # compiled for whichever GPU a rank has
            device = cuda().current_device() if cuda() else 0
        folder = Path(triton_cache_dir(device), triton_hash_to_path_key(self.hash))
        files = (path for path in sorted(folder.iterdir()) if path.is_file())
        return [path for path in files if path.suffix and not path.name.startswith("__grp__")]
