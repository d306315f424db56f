"""Gets what a failed stage printed.

MLIR, LLVM and AMD's assembler print a failure's cause to stderr only. Redirecting the program's stderr could lose its
output, so the compilation is repeated in a process of its own.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

_RECOMPILE_SECONDS = 120
_PRINTED_MODULE = r"(?ms)^(?:#\w+ = [^\n]*\n)*module .*?^#-\}\n"
_MLIR_SUFFIXES = (".source", ".ttir", ".ttgir")

# The process gets only the variables that start Python and that shape the code. Many others make Triton write to the
# user's files or servers: dumps, reproducers, traces and caches.
_INHERITED = (
    "PATH",
    "LD_LIBRARY_PATH",
    "SYSTEMROOT",
    "LANG",
    "LC_*",
    "PYTHONHOME",
    "PYTHONDONTWRITEBYTECODE",
    "PYTHONPYCACHEPREFIX",
    "ROCM_PATH",
    "ALLOW_LHS_TMEM_LAYOUT_CONVERSION",
    "AMDGCN_ANALYZE_SMALL_TENSOR_RANGE",
    "AMDGCN_SCALARIZE_PACKED_FOPS",
    "AMDGCN_USE_*",
    "DISABLE_FAST_REDUCTION",
    "DISABLE_LLVM_OPT",
    "DISABLE_MMA_V?",
    "LLVM_EXTRACT_DI_LOCAL_VARIABLES",
    "LLVM_PASS_PLUGIN_PATH",
    "TRITON_AMD_CODEGEN_PATH",
    "TRITON_BACKENDS_IN_TREE",
    "TRITON_DISABLE_LINE_INFO",
    "TRITON_ENABLE_ASAN",
    "TRITON_HIP_*",
    "TRITON_INSTRUMENTATION_MODE",
    "TRITON_LIBDEVICE_PATH",
    "TRITON_MOCK_PTX_VERSION",
    "TRITON_OVERRIDE_ARCH",
    "TRITON_PLUGIN_PATHS",
    "TRITON_PTXAS*_PATH",
    "TRITON_*_FP_FUSION",
)

_RECOMPILE = """
import json, sys, triton
from triton.backends.compiler import GPUTarget
def frozen(value): return tuple(map(frozen, value)) if isinstance(value, list) else value
options = {key: frozen(value) for key, value in json.loads(sys.argv[2]).items()}
triton.compile(sys.argv[1], GPUTarget(**options.pop("target")), options)
"""


def printed_by_compiler(stage_files: Iterable[str], metadata: dict[str, Any]) -> str:
    """`stage_files` are those of the stages that finished, in order."""
    readable = [Path(file) for file in stage_files if file.endswith(_MLIR_SUFFIXES)]
    if not readable:
        return ""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, readable[-1].name.replace(".source", ".ttir"))
        path.write_bytes(readable[-1].read_bytes())
        result = subprocess.run(
            [sys.executable, "-c", _RECOMPILE, str(path), json.dumps(metadata, default=vars)],
            cwd=folder,
            env=_environment(folder),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_RECOMPILE_SECONDS,
        )
    printed = result.stderr.partition("Traceback (most recent call last)")[0]
    return re.sub(_PRINTED_MODULE, "", printed).strip()  # the log has the IR


def _environment(folder: str) -> dict[str, str]:
    """Whatever the process writes goes into the folder."""
    environment = {name: value for name, value in os.environ.items() if _is_inherited(name)}
    environment["PYTHONPATH"] = os.pathsep.join(os.path.abspath(entry) for entry in sys.path if entry)
    return environment | dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TRITON_CACHE_DIR"), folder)


def _is_inherited(name: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in _INHERITED)
