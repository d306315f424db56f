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

_RECOMPILE = """
import json, sys, triton
from triton.backends.compiler import GPUTarget
def frozen(value): return tuple(map(frozen, value)) if isinstance(value, list) else value
options = {key: frozen(value) for key, value in json.loads(sys.argv[2]).items()}
triton.compile(sys.argv[1], GPUTarget(**options.pop("target")), options)
"""


def describe(error: BaseException, stage: str, definitions: list[dict[str, Any]]) -> dict[str, Any]:
    causes = [error]
    while (cause := causes[-1].__cause__) and cause not in causes:
        causes.append(cause)
    # An error inside a helper reaches the top wrapped in one for each call.
    located = [cause for cause in causes if getattr(cause, "node", None) is not None]
    message = str(next((cause for cause in causes if getattr(cause, "error_message", None)), causes[-1]))
    places = [
        (definition["file"], definition["line"] + cause.node.lineno - 1)  # type: ignore[attr-defined]
        for cause in located
        for definition in definitions
        if definition["source"] == getattr(cause, "src", None) and hasattr(cause.node, "lineno")  # type: ignore[attr-defined]
    ]
    return {
        "stage": stage,
        "type": type(error).__name__,
        "message": message[-20_000:],
        "traceback": format_error(error, traceback.extract_stack()),
        "source_line": places[-1] if places else None,
    }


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
            command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120
        )
    printed = result.stderr.partition("Traceback (most recent call last)")[0]
    return re.sub(r"(?ms)^(?:#\w+ = [^\n]*\n)*module .*?^#-\}\n", "", printed)[:20_000].strip()  # the log has the IR
