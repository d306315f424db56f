"""Describes a failed compilation."""

import json
import os
import re
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any

from tpreport.capture.settings import VARIABLE
from tpreport.capture.stacks import format_error
from tpreport.log_format import Definition, Failure, Place

_LONGEST_TEXT = 20_000
_RECOMPILE_SECONDS = 120
_PRINTED_MODULE = r"(?ms)^(?:#\w+ = [^\n]*\n)*module .*?^#-\}\n"

_RECOMPILE = """
import json, sys, triton
from triton.backends.compiler import GPUTarget
def frozen(value): return tuple(map(frozen, value)) if isinstance(value, list) else value
options = {key: frozen(value) for key, value in json.loads(sys.argv[2]).items()}
triton.compile(sys.argv[1], GPUTarget(**options.pop("target")), options)
"""


def describe(error: BaseException, stage: str, definitions: list[Definition]) -> Failure:
    causes = _causes(error)
    with_message = [cause for cause in causes if getattr(cause, "error_message", None)]
    message = str(with_message[0] if with_message else causes[-1])
    return Failure(
        stage=stage,
        type=type(error).__name__,
        message=message[-_LONGEST_TEXT:],
        traceback=format_error(error, traceback.extract_stack()),
        source_line=_innermost_place(causes, definitions),
    )


def _causes(error: BaseException) -> list[BaseException]:
    """An error inside a helper reaches the top wrapped in one for each call. The outermost comes first."""
    causes = [error]
    while (cause := causes[-1].__cause__) and cause not in causes:
        causes.append(cause)
    return causes


def _innermost_place(causes: list[BaseException], definitions: list[Definition]) -> Place | None:
    for cause in reversed(causes):
        line = getattr(getattr(cause, "node", None), "lineno", None)
        if line is None:
            continue
        for definition in reversed(definitions):
            if definition["source"] == getattr(cause, "src", None):
                return Place(definition["file"], definition["line"] + line - 1)
    return None


def pass_diagnostics(stage_file: str, metadata: dict[str, Any]) -> str:
    """MLIR prints a failed pass's cause to stderr only. Redirecting the program's stderr could lose its output,
    so the pass is repeated in a process of its own."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, Path(stage_file).name.replace(".source", ".ttir"))
        path.write_bytes(Path(stage_file).read_bytes())
        environment = {key: value for key, value in os.environ.items() if key != VARIABLE}
        environment |= {"TRITON_CACHE_DIR": folder, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        command = [sys.executable, "-c", _RECOMPILE, str(path), json.dumps(metadata, default=vars)]
        result = subprocess.run(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_RECOMPILE_SECONDS,
        )
    printed = result.stderr.partition("Traceback (most recent call last)")[0]
    return re.sub(_PRINTED_MODULE, "", printed)[:_LONGEST_TEXT].strip()  # the log has the IR
