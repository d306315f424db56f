"""What to record, and how that reaches child processes."""

import json
import os
import re
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from tpreport.capture.command_identity import command_digest, own_command, program_start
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
    log_budget: int = 128 << 20
    target: str | None = None
    command: str | None = None  # a digest, by which a later run of the same command is known
    run_start: float | None = None
    run: str = field(default_factory=lambda: os.urandom(8).hex())

    @classmethod
    def resolve(
        cls, output: str | os.PathLike[str] | None, command: Sequence[str] | None = None, **given: Any
    ) -> "Settings":
        """Settings from the arguments that are not None, then the environment, then the defaults.

        `command` is the one that is about to be run. Without one, this program records itself.
        """
        chosen = _from_environment()
        chosen |= {name: value for name, value in given.items() if value is not None}
        globs = chosen["kernels"].split(",") if isinstance(chosen["kernels"], str) else chosen["kernels"]
        chosen["kernels"] = tuple(filter(None, map(str.strip, globs)))
        outer = cls.inherited(os.environ[VARIABLE]) if VARIABLE in os.environ else None
        if outer:  # without its target, a child of this recording would look for a GPU
            chosen.setdefault("target", outer.target)
        chosen["target"] = chosen.get("target") or None
        _validate(chosen)
        folder = os.path.abspath(output or os.environ.get("TRITON_TRACE") or "logs")
        if outer and outer.output == folder:  # it is a part of that run
            return cls(folder, command=outer.command, run_start=outer.run_start, **chosen)
        digest = command_digest(command or own_command(), chosen["target"], chosen["kernels"])
        return cls(folder, command=digest, run_start=time.time() if command else program_start(), **chosen)

    @classmethod
    def inherited(cls, text: str) -> "Settings":
        fields = json.loads(text)
        return cls(**fields | {"kernels": tuple(fields["kernels"])})

    def environment(self) -> dict[str, str]:
        """The variables that make a child process record."""
        others = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry and entry != BOOT]
        return {VARIABLE: json.dumps(asdict(self)), "PYTHONPATH": os.pathsep.join([BOOT, *others])}


def _validate(chosen: dict[str, Any]) -> None:
    target = chosen.get("target")
    if target is not None and not re.fullmatch(r"sm_[0-9]{2,3}|gfx[0-9a-f]{3,4}", str(target)):
        raise TpreportError(f"The target must look like sm_90 or gfx942, not {target!r}.")
    for name in (*_NUMBERS, "log_budget"):
        number = chosen.get(name, 0)
        if not isinstance(number, int | float) or not number >= 0:
            raise TpreportError(f"{name} must be a number of 0 or more, not {number!r}.")


def _from_environment() -> dict[str, Any]:
    chosen: dict[str, Any] = {"kernels": os.environ.get("TRITONPARSE_KERNEL_ALLOWLIST", "")}
    for name, variable in _SWITCHES.items():
        if text := os.environ.get(variable, "").strip():
            chosen[name] = text.lower() in ("1", "true", "yes", "on")
    for name, variable in _NUMBERS.items():
        if text := os.environ.get(variable, "").strip():
            if not re.fullmatch("[0-9]{1,30}", text):
                raise TpreportError(f"{variable} must be a whole number, not {text!r}.")
            chosen[name] = int(text)
    return chosen
