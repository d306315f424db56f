"""Static HTML reports of what the Triton GPU compiler did."""

import importlib

__version__ = "0.1.0"
__all__ = ["TpreportError", "build", "load_tensor", "read", "record"]

# Every process under `tpreport run` imports this package, so it loads nothing until asked, not even `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from tpreport.capture.recording import record
    from tpreport.commands.build import build
    from tpreport.commands.read import read
    from tpreport.errors import TpreportError
    from tpreport.logs.tensors import load_tensor

_HOMES = {
    "TpreportError": "errors",
    "build": "commands.build",
    "load_tensor": "logs.tensors",
    "read": "commands.read",
    "record": "capture.recording",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'tpreport' has no attribute {name!r}")
    return getattr(importlib.import_module(f"tpreport.{_HOMES[name]}"), name)
