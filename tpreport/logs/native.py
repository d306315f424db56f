"""Turns tpreport's own records, which log_format.py declares, into the model.

A bad record raises Malformed or msgspec's DecodeError, and nothing else.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec import Struct, convert, json

from tpreport import log_format as log
from tpreport.errors import Malformed, TpreportError
from tpreport.logs import compiled
from tpreport.logs.harvest import UNKNOWN_PROCESS, Batcher, Harvest, Slot, make_stack
from tpreport.logs.lives import CommandStatus, Fault
from tpreport.logs.native_rows import Occurrence, Rows
from tpreport.logs.native_stacks import Move, Stacks
from tpreport.logs.native_values import LARGEST_COUNT, Forms, check_counts, check_nesting, to_definition, to_value
from tpreport.model import Call, Failure, Process, TensorData, Trial, Tuning, Variant

MOST_THINNED = 1 << 48  # launches of one kind, so that sums of them stay within a machine word

_BLOB_NAME_LENGTH = 128
_NOT_UTF8 = "the text is not UTF-8"  # older versions of msgspec leave this error to Python

_decode_header = json.Decoder(log.Header).decode
_decode_launch = json.Decoder(log.Launch).decode
_DECODERS: dict[str, Callable[[bytes], log.Record]] = {
    kind: json.Decoder(shape).decode for kind, shape in log.RECORDS.items()
}


class Envelope(Struct):
    """Enough of any record to tell whose it is."""

    tpreport: Any = None
    type: Any = None


class _KnownCall(NamedTuple):
    record: log.CallRecord
    variant: str
    forms: Forms


class NativeReader:
    """Reads one segment: a header, and the records up to the next."""

    def __init__(self, harvest: Harvest, batcher: Batcher) -> None:
        self.harvest = harvest
        self.batcher = batcher
        self.process = Process(UNKNOWN_PROCESS)  # a damaged header costs itself, not the records after it
        self.segment_micros = 0
        self.stacks = Stacks(harvest)
        self.calls: dict[int, _KnownCall] = {}
        self.launches: dict[int, list[Slot]] = {}  # what the id of a launch or of a sequence stands for
        self.sequences: dict[int, log.SequenceRecord] = {}
        self.call_ids: dict[int, int] = {}  # of a summary's launches
        self.thinned: list[tuple[Slot, int]] = []
        self.rows = Rows()

    def header(self, version: Any, record: bytes) -> None:
        if isinstance(version, int) and version > log.FORMAT:
            raise TpreportError(
                f"This log has format {version} and this tpreport reads up to {log.FORMAT}: upgrade tpreport."
            )
        header = _decode(_decode_header, record)
        _check_size(header.get("pid"), header.get("rank"), header.get("segment"), header.get("segment_micros"))
        self.segment_micros = header.get("segment_micros", 0)
        self.harvest.segment = header.get("segment", 0)
        self.harvest.part = header.get("part")
        self.process = convert(header, Process)
        self.harvest.processes.append(self.process)

    def launch(self, record: bytes) -> None:
        try:  # not through `_decode`, which would add a call to every launch
            launch_id, micros, call_id, numbers = _decode_launch(record)
        except UnicodeDecodeError as error:
            raise Malformed(_NOT_UTF8) from error
        if not 0 <= micros <= LARGEST_COUNT:
            raise Malformed("the launch's time is out of range")
        if call_id is not None:
            self.launches[launch_id] = [self._new_launch(call_id, numbers or [])]
            if self.harvest.part == "summary":
                self.call_ids[launch_id] = call_id
        elif launch_id not in self.launches:
            raise Malformed("the launch repeats one that is missing")
        self.rows.occurrences.append(Occurrence(launch_id, micros, self.launches[launch_id]))

    def read(self, kind: Any, raw: bytes) -> None:
        if not isinstance(kind, str):
            raise Malformed("not a tpreport or tritonparse record")
        harvest, process = self.harvest, self.process
        if kind not in _DECODERS:
            harvest.unknown_types.add(kind)
            return
        record = _decode(_DECODERS[kind], raw)
        match record["type"]:
            case "data":
                self._add_data(record)
            case "variant":
                self._add_variant(self._variant(record))
            case "stage":
                harvest.stages.append((compiled.variant_hash(record["hash"]), record["name"], record["text"]))
            case "stack":
                self.stacks.add_whole(record)
            case "frames":
                self.stacks.add_frames(record)
            case "sequence":
                self.launches[record["id"]] = [self._new_launch(*launch) for launch in record["launches"]]
                self.sequences[record["id"]] = record
            case "moved":
                self._add_moved(record)
            case "cut":
                check_counts(record["made"])
                self.rows.cuts[record["launch"]] = record["made"]
            case "thinned":
                self._add_thinned(record)
            case "call":
                forms = Forms(record["forms"], len(record["names"]))
                self.calls[record["id"]] = _KnownCall(record, compiled.variant_hash(record["variant"]), forms)
            case "tuning":
                harvest.tunings.append((process.id, _tuning(record)))
            case "fault":
                harvest.lives.add_fault(process.id, convert(record, Fault))
            case "exit":
                harvest.lives.exited.add(process.id)
                harvest.lives.add_fault(process.id, Fault(record.get("error") or "", record.get("traceback", "")))
            case "end":
                self._add_end(record)
            case "status":
                _check_size(record["status"], record.get("pid"))
                harvest.lives.commands[record["run"]] = CommandStatus(record["status"], record.get("pid"))
            case "note":
                harvest.notes.append(record["text"])

    def finish(self) -> None:
        start = self.process.start
        self.rows.file(None if start is None else start + self.segment_micros / 1e6)
        for slot, count in self.thinned:
            self.rows.add([slot], micros=0, count=count)

    def _new_launch(self, call_id: int, numbers: list[int | str], move: Move | None = None) -> Slot:
        if call_id not in self.calls:
            raise Malformed("the launch's call record is missing")
        record, variant, forms = self.calls[call_id]
        grid, values = forms.fill(numbers)
        call = Call(
            variant=variant,
            grid=grid,
            names=record["names"],
            values=values,
            stack=self.stacks.key(record["stack"], move),
            stream=record.get("stream"),
            trial=record.get("trial", False),
            captured=record.get("captured", False),
            test=record.get("test"),
            replayed=record.get("replayed", False),
        )
        return self.batcher.slot(self.process.id, self.process.rank, record["name"], call)

    def _add_moved(self, record: log.MovedRecord) -> None:
        if record["sequence"] not in self.sequences:
            raise Malformed("the sequence that was moved is missing")
        move = Move(record["old_stack"], record["new_stack"])
        launches = self.sequences[record["sequence"]]["launches"]
        self.launches[record["id"]] = [self._new_launch(call, numbers, move) for call, numbers in launches]

    def _add_thinned(self, record: log.ThinnedRecord) -> None:
        for example, count in record["launches"]:
            if example not in self.call_ids:
                raise Malformed("the thinned launches' example is missing")
            if not 0 <= count < MOST_THINNED:
                raise Malformed("a count is out of range")
        self.harvest.has_totals = True
        for example, count in record["launches"]:
            known, variant, _ = self.calls[self.call_ids[example]]
            call = Call(
                variant,
                grid=None,
                names=None,
                values=(),
                stack=None,
                stream=None,
                trial=known.get("trial", False),
                captured=known.get("captured", False),
                replayed=known.get("replayed", False),
                thinned=True,
            )
            if count:
                self.thinned.append((self.batcher.slot(self.process.id, self.process.rank, known["name"], call), count))

    def _add_data(self, record: log.DataRecord) -> None:
        launch = record["launch"]
        if tensors := record.get("tensors"):
            self.rows.tensors[launch] = {path: _tensor_data(data) for path, data in tensors.items()}
        if "gpu_us" in record:
            self.rows.gpu_us[launch] = record["gpu_us"]

    def _add_end(self, record: log.EndRecord) -> None:
        lives = self.harvest.lives
        if "sent" in record:
            lives.stopped.add(self.process.id)
        if "status" in record:
            _check_size(record["status"])
            lives.statuses.setdefault(self.process.id, record["status"])  # a later one is of a reused pid

    def _add_variant(self, variant: Variant) -> None:
        """After a fault nothing can be loaded, which is no failure of the kernel that is next."""
        error = variant.error
        if error and error.stage == "load" and log.fault_line(error.message):
            fault = Fault(f"{error.type}: {error.message}", error.traceback, error.time, error.test)
            self.harvest.lives.add_fault(self.process.id, fault)
            variant.error = None
        self.harvest.variants.append((self.process.id, variant))

    def _variant(self, record: log.VariantRecord) -> Variant:
        metadata = record.get("metadata", {})
        signature = record.get("signature", {})
        check_nesting([metadata, signature])
        check_counts(record.get("registers"), record.get("local_bytes"))
        constants = {_path(path): to_value(value) for path, value in record.get("constants", {}).items()}
        attributes = {_path(path): pairs for path, pairs in record.get("attributes", {}).items()}
        _check_size(*[number for pairs in attributes.values() for _, number in pairs])
        stack = record.get("stack")
        return Variant(
            hash=compiled.variant_hash(record["hash"]),
            name=record["name"],
            target=compiled.target_name(metadata),
            metadata=metadata,
            environment=compiled.compiler_environment(record.get("environment", {})),
            parameters=compiled.parameters(record.get("parameters", []), signature, constants, attributes),
            definitions=tuple(map(to_definition, record.get("definitions", []))),
            files=record.get("files", ()),
            times=_stage_times(record.get("times")),
            compilations=int(record.get("cache_hit") is False),
            cache_hits=int(record.get("cache_hit") is True),
            compile_id=record.get("compile_id"),
            stack=self.harvest.keep(make_stack(stack)) if stack else None,
            trial=record.get("trial", False),
            dry=self.process.dry,
            error=_failure(record.get("error"), self.process),
            registers=record.get("registers"),
            local_bytes=record.get("local_bytes"),
            ranks=set() if self.process.rank is None else {self.process.rank},
        )


def _decode[Shape](decode: Callable[[bytes], Shape], raw: bytes) -> Shape:
    try:
        return decode(raw)
    except UnicodeDecodeError as error:
        raise Malformed(_NOT_UTF8) from error
    except RecursionError as error:
        raise Malformed("nested too deeply") from error


def _check_size(*numbers: int | None) -> None:
    """For numbers that may be negative."""
    check_counts(*[abs(number) for number in numbers if number])


def _path(text: str) -> compiled.Path:
    try:
        return compiled.parse_path(text)
    except ValueError as error:  # more digits than Python converts
        raise Malformed("a parameter's path is out of range") from error


def _stage_times(times: log.Times | None) -> dict[str, float]:
    if times:
        _check_size(times.get("ir_initialization"), *[stage.micros for stage in times.get("lowering_stages", [])])
    return compiled.stage_times(times)


def _failure(failure: log.Failure | None, process: Process) -> Failure | None:
    if failure is None:
        return None
    if place := failure.get("source_line"):
        _check_size(place.line)
    return convert({**failure, "process": process.id}, Failure)


def _tensor_data(data: log.TensorData) -> TensorData:
    tensor = TensorData(**data)
    if tensor.blob is not None and not (len(tensor.blob) == _BLOB_NAME_LENGTH and tensor.blob.isalnum()):
        raise Malformed("a blob's name is not a hash")
    if tensor.nans or tensor.infs:
        check_counts(tensor.nans, tensor.infs)
    return tensor


def _tuning(record: log.TuningRecord) -> Tuning:
    trials = tuple(Trial(**trial) for trial in record["trials"])
    winner = record.get("winner")
    check_counts(winner)
    if winner is not None and winner >= len(trials):
        winner = None
    return Tuning(record["name"], record["key"], trials, winner, cached=record.get("cached", False))
