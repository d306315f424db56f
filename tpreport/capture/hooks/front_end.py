"""Hooks `make_ir`, the first step of each compilation that misses the cache."""

import sys
from typing import Any

from tpreport.capture.compilations import FRONT_END
from tpreport.capture.patches import Function
from tpreport.capture.recorder import Recorder

_LOSS = "the report will lack failed compilations and compile times"
_GLUON_LOSS = f"{_LOSS} of Gluon kernels"
_FARTHEST_CALLER = 4  # other recordings and tools may have wrapped `make_ir` too
_MARK = "metadata_group"  # a variable that tells Triton's `compile` from any other


def install(recorder: Recorder) -> None:
    def hook_triton(compiler: Any) -> None:
        _hook(recorder, compiler.ASTSource, _LOSS)
        _hook(recorder, compiler.IRSource, f"{_LOSS} of IR files")
        _check_mark(compiler)

    def hook_gluon(runtime: Any) -> None:
        _hook(recorder, runtime.GluonASTSource, _GLUON_LOSS)

    recorder.patches.attach("triton.compiler.compiler", hook_triton, _LOSS)
    recorder.patches.attach("triton.experimental.gluon._runtime", hook_gluon, _GLUON_LOSS)


def _hook(recorder: Recorder, source_type: type, loss: str) -> None:
    @recorder.patches.wrap(source_type, "make_ir", loss)
    def _(make_ir: Function) -> Function:
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            attempt = None
            with recorder.journal.guard("A compilation"):
                if recorder.active and (variables := _compile_variables()):
                    attempt = recorder.compilations.begin(variables)
            if attempt is None:
                return make_ir(*args, **kwargs)
            return attempt.step(FRONT_END, make_ir, *args, **kwargs)

        return wrapper


def _check_mark(compiler: Any) -> None:
    """Without the mark, every call of `make_ir` would be passed over as one of torch's."""
    code = getattr(compiler.compile, "__code__", None)
    if code is None or code.co_filename != compiler.__file__:  # another tool's wrapper
        return
    if _MARK not in code.co_varnames + code.co_cellvars:
        raise LookupError(f"compile() has no variable {_MARK}")


def _compile_variables() -> dict[str, Any] | None:
    """The variables of the `triton.compile` that called. torch also calls `make_ir` without it."""
    frame = sys._getframe(1).f_back
    for _ in range(_FARTHEST_CALLER):
        if frame is None:
            break
        if frame.f_code.co_name == "compile" and _MARK in frame.f_locals:
            return dict(frame.f_locals)
        frame = frame.f_back
    return None
