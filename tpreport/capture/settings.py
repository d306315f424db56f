"""What to record, and how that reaches child processes."""

import json
import os
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from tpreport.errors import TpreportError

VARIABLE = "TPREPORT_RECORDING"
BOOT = str(Path(__file__).parent / "boot")

# tritonparse's variables, which act as defaults.
_SWITCHES = {
    "launches": "TRITON_TRACE_LAUNCH",
    "sass": "TRITONPARSE_DUMP_SASS",
    "statistics": "TRITONPARSE_MORE_TENSOR_INFORMATION",
    "blobs": "TRITONPARSE_SAVE_TENSOR_BLOBS",
}
_NUMBERS = {
    "blob_limit": "TRITONPARSE_TENSOR_SIZE_LIMIT",
    "blob_quota": "TRITONPARSE_TENSOR_STORAGE_QUOTA",
    "blob_skip": "TRITONPARSE_TENSOR_SAVE_SKIP_RUNS",
    "blob_launches": "TRITONPARSE_TENSOR_SAVE_MAX_RUNS",
}


@dataclass(frozen=True)
class Settings:
    output: str
    kernels: tuple[str, ...] = ()
    launches: bool = True
    sass: bool = False
    statistics: bool = False
    timing: bool = False
    blobs: bool = False
    blob_limit: int = 1 << 30
    blob_quota: int = 10 << 30
    blob_skip: int = 0
    blob_launches: int = 1
    blob_storages: bool = False
    target: str | None = None
    command: str | None = None  # a digest, by which a later run of the same command is known
    run_start: float | None = None
    run: str = field(default_factory=lambda: os.urandom(8).hex())

    @classmethod
    def resolve(cls, output: str | os.PathLike[str] | None, **given: Any) -> "Settings":
        """Settings from the arguments that are not None, then the environment, then the defaults."""
        chosen = _from_environment()
        chosen |= {name: value for name, value in given.items() if value is not None}
        globs = chosen["kernels"].split(",") if isinstance(chosen["kernels"], str) else chosen["kernels"]
        chosen["kernels"] = tuple(filter(None, map(str.strip, globs)))
        if (target := chosen.get("target")) and not re.fullmatch(r"sm_\d{2,3}|gfx[0-9a-f]{3,4}", target):
            raise TpreportError(f"The target must look like sm_90 or gfx942, not {target!r}.")
        return cls(os.path.abspath(output or os.environ.get("TRITON_TRACE") or "logs"), **chosen)

    @classmethod
    def inherited(cls, text: str) -> "Settings":
        fields = json.loads(text)
        return cls(**fields | {"kernels": tuple(fields["kernels"])})

    def environment(self) -> dict[str, str]:
        """The variables that make a child process record."""
        others = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry and entry != BOOT]
        variables = {VARIABLE: json.dumps(asdict(self)), "PYTHONPATH": os.pathsep.join([BOOT, *others])}
        if self.launches:  # Inductor's static launcher bypasses Triton
            variables |= {f"TORCHINDUCTOR_USE_STATIC_{kind}_LAUNCHER": "0" for kind in ("CUDA", "TRITON")}
        return variables


def _from_environment() -> dict[str, Any]:
    chosen: dict[str, Any] = {"kernels": os.environ.get("TRITONPARSE_KERNEL_ALLOWLIST", "")}
    for name, variable in _SWITCHES.items():
        if text := os.environ.get(variable, "").strip():
            chosen[name] = text.lower() in ("1", "true", "yes", "on")
    for name, variable in _NUMBERS.items():
        if text := os.environ.get(variable, "").strip():
            if not text.isdecimal():
                raise TpreportError(f"{variable} must be a whole number, not {text!r}.")
            chosen[name] = int(text)
    return chosen
