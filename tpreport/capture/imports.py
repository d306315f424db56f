"""Runs a callback when a module has been imported, without importing it."""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # importing `typing` would slow down every child process
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any


class Watch:
    """An import finder that finds nothing itself, and follows up on what the others find."""

    def __init__(self, name: str, callback: Callable[[Any], None]) -> None:
        self.name, self.callback = name, callback

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != self.name or self not in sys.meta_path:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec and spec.loader:
                spec.loader = _Loader(spec.loader, self)  # type: ignore[assignment]
                return spec
        return None

    def cancel(self) -> None:
        # A new list: an import in progress may be walking the old one.
        sys.meta_path = [finder for finder in sys.meta_path if finder is not self]


class _Loader:
    def __init__(self, loader: Any, watch: Watch) -> None:
        self._loader, self._watch = loader, watch

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        if module.__spec__:
            module.__spec__.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        if self._watch in sys.meta_path:
            self._watch.cancel()
            self._watch.callback(sys.modules.get(self._watch.name, module))


def when_imported(name: str, callback: Callable[[Any], None]) -> Watch:
    watch = Watch(name, callback)
    if name in sys.modules:
        callback(sys.modules[name])
    else:
        sys.meta_path = [watch, *sys.meta_path]
    return watch
