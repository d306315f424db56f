"""Records compilations as they start, advance, fail and finish."""

import base64
import json
import sys
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from triton.runtime.jit import JITFunction

from tpreport.capture import cubin, failures, inductor
from tpreport.capture.constants import Constants
from tpreport.capture.journal import Journal
from tpreport.capture.stacks import frames
from tpreport.file_names import files_named


class Attempt:
    """A compilation that missed the cache. `local` holds the variables of Triton's `compile`."""

    def __init__(self, compilations: "Compilations", local: dict[str, Any]) -> None:
        self.owner, self.journal = compilations, compilations.journal
        self.hash: str = local["hash"]
        self.metadata: dict[str, Any] = local["metadata"]
        self.files: dict[str, str] = local["metadata_group"]
        self.described = compilations.describe(self.hash, local["src"], self.metadata, "")
        self.saved: set[str] = set()
        self.micros: list[tuple[str, int]] = []

    def step(self, stage: str, work: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """Run one stage. A crash runs no Python, so the log says beforehand that the process ended here."""
        with self.journal.guard("A compilation"):
            self._save_finished()
            known = self.described if stage == "frontend" else {"hash": self.hash, "name": self.described["name"]}
            crash = {"stage": stage, "type": "crash", "message": "The process ended during this stage."}
            self.journal.record("variant", **known | {"error": crash, "trial": self.journal.thread.trial})
        start = time.perf_counter_ns()
        try:
            result = work(*args, **kwargs)
        except BaseException as error:
            with self.journal.guard("A failed compilation"):
                self._fail(stage, error)
            raise
        self.micros.append((stage, (time.perf_counter_ns() - start) // 1000))
        return result

    def _save_finished(self) -> None:
        for name, path in list(self.files.items()):
            if (stage := name.rpartition(".")[2]) not in self.saved and stage not in ("cubin", "hsaco"):
                self.saved.add(stage)
                self.owner.save_stage(self.hash, stage, Path(path).read_text())

    def _fail(self, stage: str, error: BaseException) -> None:
        self.owner.attempts.pop(self.hash, None)
        failure = failures.describe(error, stage, self.described.get("definitions", []))
        if "PassManager::run failed" in str(error) and self.files:
            with self.journal.guard("A failed pass's output"):
                failure["diagnostics"] = failures.pass_diagnostics(list(self.files.values())[-1], self.metadata)
        self.journal.record("variant", **self.described, error=failure, cache_hit=False)


class Compilations:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.attempts: dict[str, Attempt] = {}
        self.recorded: set[str] = set()

    def begin(self, local: dict[str, Any]) -> Attempt | None:
        if not self.journal.wants(local["src"].name.lstrip("@")):
            return None
        attempt = self.attempts[local["hash"]] = Attempt(self, local)
        stages = local["stages"]
        for stage, work in stages.items():
            stages[stage] = lambda *args, _stage=stage, _work=work: attempt.step(_stage, _work, *args)
        return attempt

    def finished(self, kernel: Any, witnessed: bool) -> None:
        """Record a compiled kernel. One that was not `witnessed` was compiled earlier or in another process."""
        attempt = self.attempts.pop(kernel.hash, None) if witnessed else None
        if not self.wanted(kernel):
            return
        metadata = kernel.metadata._asdict()
        stages = {name: text for name, text in kernel.asm.items() if isinstance(text, str) and name != "sass"}
        mlir = stages.get("source") or stages.get("ttir") or stages.get("ttgir", "")
        described = attempt.described if attempt else self.describe(kernel.hash, kernel.src, metadata, mlir)
        results: dict[str, Any] = _metadata(metadata) | {"files": files_named(mlir)}
        if witnessed:
            results["cache_hit"] = attempt is None
        else:
            results["stack"] = []
        if attempt:
            front = sum(micros for stage, micros in attempt.micros if stage == "frontend")
            lowering = [(stage, micros) for stage, micros in attempt.micros if stage != "frontend"]
            results["times"] = {"ir_initialization": front, "lowering_stages": lowering}
        first = kernel.hash not in self.recorded
        self.recorded.add(kernel.hash)
        if binary := kernel.asm.get("cubin"):
            results["registers"], results["local_bytes"] = cubin.usage(binary)
            if first and self.journal.settings.sass:
                with self.journal.guard("SASS"):
                    stages["sass"] = cubin.disassemble(binary)
        for stage, text in stages.items():
            if first and not (attempt and stage in attempt.saved):
                self.save_stage(kernel.hash, stage, text)
        self.journal.record("variant", **described | results)

    def failed_to_load(self, kernel: Any, error: Exception) -> None:
        if self.wanted(kernel):
            self.ensure(kernel)
            thread = self.journal.thread
            thread.variant = kernel.hash
            failure = failures.describe(error, "load", [])
            self.journal.record("variant", hash=kernel.hash, name=_name(kernel.src), error=failure, trial=thread.trial)

    def wanted(self, kernel: Any) -> bool:
        return self.journal.wants(_name(kernel.src), kernel.name)

    def ensure(self, kernel: Any) -> None:
        if kernel.hash not in self.recorded:
            with self.journal.guard("A compilation"):
                self.finished(kernel, witnessed=False)

    def save_stage(self, digest: str, stage: str, text: str) -> None:
        packed = base64.b64encode(zlib.compress(text.encode(errors="replace"), 3)).decode()
        self.journal.record("stage", hash=digest, name=stage, text=packed)

    def describe(self, digest: str, src: Any, metadata: dict[str, Any], mlir: str) -> dict[str, Any]:
        """What is known before the compiler starts: enough to run it again."""
        thread = self.journal.thread
        thread.variant = digest
        described = _metadata(metadata) | {"hash": digest, "name": _name(src), "trial": thread.trial}
        described |= {"stack": frames(sys._getframe()), "compile_id": inductor.compile_id()}
        function = getattr(src, "fn", None)
        if not isinstance(function, JITFunction):  # compiled from an IR file
            signature = {f"arg{index}": kind for index, kind in src.signature.items()}
            return described | {"parameters": list(signature), "signature": signature}
        with self.journal.guard("A kernel's source"):
            constants = Constants(follow=True)
            described |= {"parameters": function.arg_names, "signature": src.signature}
            described["attributes"] = {str(path): pairs for path, pairs in src.attrs.items()}
            constants.define(function if function.fn else inductor.revive(function, files_named(mlir)[:1]))
            described["constants"] = {str(path): constants.describe(value) for path, value in src.constants.items()}
            described["definitions"] = constants.definitions
        return described


def _name(src: Any) -> str:
    return str(src.name).lstrip("@")


def _metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    """Triton mixes the variables that affect compilation into its metadata, in capitals."""
    plain = json.loads(json.dumps(metadata, default=vars))
    return {
        "metadata": {key: value for key, value in plain.items() if not key.isupper()},
        "environment": {key: str(value) for key, value in plain.items() if key.isupper()},
    }
