"""Records compilations as they start, advance, fail and finish."""

import json
import sys
import time
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from triton.runtime.jit import JITFunction

from tpreport.capture import allocator, cubin, diagnostics, failures, inductor
from tpreport.capture.constants import Constants
from tpreport.capture.journal import Journal
from tpreport.capture.mangling import without_arguments
from tpreport.capture.stacks import frames
from tpreport.file_names import files_named
from tpreport.log_format import Failure, StageRecord, StageTime, Times, VariantRecord

FRONT_END = "frontend"
_BINARY_STAGES = ("cubin", "hsaco")
_COMPRESSION_LEVEL = 3
_NATIVE_ERROR = "RuntimeError"  # how the compiler's C++ fails, having printed the cause


class Attempt:
    """A compilation that missed the cache. `local` holds the variables of Triton's `compile`."""

    def __init__(self, compilations: "Compilations", local: dict[str, Any]) -> None:
        self.owner = compilations
        self.journal = compilations.journal
        self.hash: str = local["hash"]
        self.metadata: dict[str, Any] = local["metadata"]
        self.files: dict[str, str] = local["metadata_group"]
        self.described = compilations.describe(self.hash, local["src"], self.metadata, "")
        self.saved: set[str] = set()
        self.stage_times: list[StageTime] = []

    def step(self, stage: str, work: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """Run one stage. A crash runs no Python, so the log says beforehand that the process ended here."""
        with self.journal.guard("A compilation"):
            self._save_finished()
            if stage == FRONT_END:
                record = self.described.copy()
            else:
                record = VariantRecord(type="variant", hash=self.hash, name=self.described["name"])
            crash = Failure(stage=stage, type="crash", message="The process ended during this stage.")
            record["error"] = _dated(crash, self.journal)
            record["trial"] = self.journal.thread.trial
            self.journal.record(record)
        start = time.perf_counter_ns()
        try:
            result = work(*args, **kwargs)
        except BaseException as error:
            with self.journal.guard("A failed compilation"):
                self._fail(stage, error)
            raise
        self.stage_times.append(StageTime(stage, (time.perf_counter_ns() - start) // 1000))
        return result

    def times(self) -> Times:
        return Times(
            ir_initialization=sum(taken.micros for taken in self.stage_times if taken.stage == FRONT_END),
            lowering_stages=[taken for taken in self.stage_times if taken.stage != FRONT_END],
        )

    def _save_finished(self) -> None:
        for name, path in list(self.files.items()):
            stage = name.rpartition(".")[2]
            if stage not in self.saved and stage not in _BINARY_STAGES:
                self.saved.add(stage)
                self.owner.save_stage(self.hash, stage, Path(path).read_text())

    def _fail(self, stage: str, error: BaseException) -> None:
        self.owner.attempts.pop(self.hash, None)
        failure = _dated(failures.describe(error, stage, self.described.get("definitions", [])), self.journal)
        if stage != FRONT_END and failure["type"] == _NATIVE_ERROR:
            with self.journal.guard("A failed stage's output"):
                printed = diagnostics.printed_by_compiler(self.files.values(), self.metadata)
                failure["diagnostics"] = failures.shorten(printed)
        self.journal.record({**self.described, "error": failure, "cache_hit": False})


class Compilations:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.attempts: dict[str, Attempt] = {}
        self.recorded: set[str] = set()
        self.need_scratch: set[str] = set()
        self.with_unread_constants: set[str] = set()

    def begin(self, local: dict[str, Any]) -> Attempt | None:
        if not self.journal.wants(_name(local["src"])):
            return None
        attempt = self.attempts[local["hash"]] = Attempt(self, local)
        stages = local["stages"]
        for stage, work in stages.items():
            stages[stage] = partial(attempt.step, stage, work)
        return attempt

    def finished(self, kernel: Any, witnessed: bool) -> None:
        """Record a compiled kernel. One that was not `witnessed` was compiled earlier or in another process."""
        attempt = self.attempts.pop(kernel.hash, None) if witnessed else None
        if not self.wanted(kernel):
            return
        metadata = kernel.metadata._asdict()
        asm = kernel.asm
        stages = {name: text for name, text in asm.items() if isinstance(text, str) and name != "sass"}
        mlir = stages.get("source") or stages.get("ttir") or stages.get("ttgir", "")
        record = attempt.described.copy() if attempt else self.describe(kernel.hash, kernel.src, metadata, mlir)
        _set_metadata(record, metadata)
        record["files"] = tuple(files_named(mlir))
        if witnessed:
            record["cache_hit"] = attempt is None
        else:
            record["stack"] = []
        if attempt:
            record["times"] = attempt.times()
        is_first = kernel.hash not in self.recorded
        self.recorded.add(kernel.hash)
        if allocator.needs_scratch(kernel):
            self.need_scratch.add(kernel.hash)
        binary = asm.get("cubin")
        if binary:
            record["registers"], record["local_bytes"] = cubin.usage(binary)
        if is_first:
            self._save_stages(kernel.hash, stages, binary, attempt.saved if attempt else set())
        self.journal.record(record)

    def _save_stages(self, digest: str, stages: dict[str, str], binary: bytes | None, saved: set[str]) -> None:
        for stage, text in stages.items():
            if stage not in saved:
                self.save_stage(digest, stage, text)
        if binary and self.journal.settings.sass:
            with self.journal.guard("SASS"):
                self.save_stage(digest, "sass", cubin.disassemble(binary))

    def failed_to_load(self, kernel: Any, error: Exception) -> None:
        if self.wanted(kernel):
            self.ensure(kernel)
            self._cannot_run(kernel, failures.describe(error, "load", []))

    def check_allocator(self, kernel: Any) -> None:
        """Of a kernel that needs scratch memory, as it is launched. One refusal is enough."""
        if allocator.is_missing():
            self.need_scratch.discard(kernel.hash)
            self._cannot_run(kernel, allocator.failure())

    def _cannot_run(self, kernel: Any, failure: Failure) -> None:
        thread = self.journal.thread
        thread.variant = kernel.hash
        error = _dated(failure, self.journal)
        self.journal.record(
            VariantRecord(type="variant", hash=kernel.hash, name=_name(kernel.src), error=error, trial=thread.trial)
        )

    def wanted(self, kernel: Any) -> bool:
        return self.journal.wants(_name(kernel.src), kernel.name)

    def ensure(self, kernel: Any) -> None:
        if kernel.hash not in self.recorded:
            with self.journal.guard("A compilation"):
                self.finished(kernel, witnessed=False)

    def save_stage(self, digest: str, stage: str, text: str) -> None:
        if digest in self.with_unread_constants:
            text = without_arguments(text)
        packed = zlib.compress(text.encode(errors="replace"), _COMPRESSION_LEVEL)
        self.journal.record(StageRecord(type="stage", hash=digest, name=stage, text=packed))

    def describe(self, digest: str, src: Any, metadata: dict[str, Any], mlir: str) -> VariantRecord:
        """What is known before the compiler starts: enough to run it again."""
        thread = self.journal.thread
        thread.variant = digest
        record = VariantRecord(
            type="variant",
            hash=digest,
            name=_name(src),
            trial=thread.trial,
            stack=frames(sys._getframe()),
            compile_id=inductor.compile_id(),
        )
        _set_metadata(record, metadata)
        function = getattr(src, "fn", None)
        if not isinstance(function, JITFunction):  # compiled from an IR file
            record["signature"] = {f"arg{index}": kind for index, kind in src.signature.items()}
            record["parameters"] = list(record["signature"])
            return record
        with self.journal.guard("A kernel's source"):
            record["parameters"] = function.arg_names
            record["signature"] = src.signature
            record["attributes"] = {str(path): pairs for path, pairs in src.attrs.items()}
            if not function.fn:
                function = inductor.revive(function, files_named(mlir)[:1])
            constants = Constants(follow=True)
            record["constants"] = constants.of_kernel(function, src.signature, src.constants)
            record["definitions"] = constants.definitions
            if constants.has_left_out:
                self.with_unread_constants.add(digest)
        return record


def _dated(failure: Failure, journal: Journal) -> Failure:
    """By the clock of the launches, so that a report can tell which came after it."""
    return {**failure, "time": journal.now(), "test": journal.test}


def _name(src: Any) -> str:
    return str(src.name).lstrip("@")


def _set_metadata(record: VariantRecord, metadata: dict[str, Any]) -> None:
    """Triton mixes the variables that affect compilation into its metadata, in capitals."""
    plain = json.loads(json.dumps(metadata, default=vars))
    record["metadata"] = {key: value for key, value in plain.items() if not key.isupper()}
    record["environment"] = {key: str(value) for key, value in plain.items() if key.isupper()}
