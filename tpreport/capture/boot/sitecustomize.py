"""Starts recording once this process imports Triton, then runs the sitecustomize that this one hides."""

import os
import sys
from importlib.machinery import PathFinder, SourceFileLoader

_HERE = os.path.dirname(__file__)


def _arm() -> None:
    # The command's interpreter may lack tpreport, so the package is loaded by its path.
    if "tpreport" not in sys.modules:
        package = os.path.dirname(os.path.dirname(_HERE))
        spec = PathFinder.find_spec("tpreport", [os.path.dirname(package)])
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return
        module = sys.modules["tpreport"] = type(sys)("tpreport")
        vars(module).update(__spec__=spec, __loader__=spec.loader, __file__=spec.origin, __path__=[package])
        spec.loader.exec_module(module)
    from tpreport.capture import children
    from tpreport.capture.imports import when_imported

    def start(triton: object) -> None:
        try:
            from tpreport.capture.recording import record_child

            record_child(settings)
        except Exception as error:
            print(f"tpreport: not recording: {error}", file=sys.stderr)

    settings = os.environ["TPREPORT_RECORDING"]
    children.watch(settings)
    when_imported("triton", start)


def _run_hidden() -> None:
    spec = PathFinder.find_spec(
        "sitecustomize", [entry for entry in sys.path if os.path.realpath(entry) != os.path.realpath(_HERE)]
    )
    if spec and spec.loader:
        from importlib.util import module_from_spec

        module = sys.modules["sitecustomize"] = module_from_spec(spec)
        spec.loader.exec_module(module)


if __name__ == "sitecustomize":
    if "TPREPORT_RECORDING" in os.environ:
        _arm()
    _run_hidden()
