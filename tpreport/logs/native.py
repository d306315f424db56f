"""Decodes tpreport's own records. docs/formats.md describes them."""

from collections.abc import Iterator
from typing import Annotated, Any

from msgspec import Meta, Struct, convert, json

from tpreport.errors import TpreportError
from tpreport.log_format import FORMAT
from tpreport.logs import compiled
from tpreport.logs.harvest import DEEPEST_VALUE, Batcher, Exit, Harvest, make_stack
from tpreport.model import (
    Call,
    Definition,
    Failure,
    Group,
    Process,
    Scalar,
    Tensor,
    TensorData,
    Trial,
    Tuning,
    Value,
    Variant,
)  # fmt: skip
from tpreport.model.launches import Row

LAST_LAUNCHES = 8

Frames = list[tuple[str, int, str, str]]
Count = Annotated[int, Meta(ge=0, lt=1 << 62)]


class _Record(Struct, tag_field="type", tag=lambda name: name[1:].lower()):
    pass


class _Variant(_Record):
    hash: str
    name: str
    metadata: dict[str, Any] = {}
    environment: dict[str, str] = {}
    parameters: list[str] = []
    signature: dict[str, Any] = {}
    constants: dict[str, Value] = {}
    attributes: dict[str, list[tuple[str, int]]] = {}
    definitions: tuple[Definition, ...] = ()
    files: tuple[str, ...] = ()
    times: dict[str, Any] | None = None
    cache_hit: bool | None = None
    compile_id: str | None = None
    stack: Frames = []
    trial: bool = False
    error: Failure | None = None
    registers: Count | None = None
    local_bytes: Count | None = None


class _Stage(_Record):
    hash: str
    name: str
    text: bytes


class _Stack(_Record):
    id: int
    frames: Frames


class _Call(_Record):
    id: int
    variant: str
    name: str
    names: tuple[str, ...]
    forms: list[Any]
    stack: int
    stream: int | None = None
    trial: bool = False
    captured: bool = False
    test: str | None = None


class _Data(_Record):
    launch: tuple[int, int]
    tensors: dict[str, TensorData] = {}
    gpu_us: float | None = None


class _Tuning(_Record):
    name: str
    key: str
    trials: tuple[Trial, ...]
    winner: Count | None = None
    cached: bool = False


class _Exit(_Record):
    error: str | None = None
    traceback: str = ""


class _Status(_Record):
    run: str
    status: int


class _Note(_Record):
    text: str


class _Launch(Struct, array_like=True):
    id: int
    micros: Count
    call: int | None = None
    numbers: list[int | str] | None = None


_RECORDS = _Variant | _Stage | _Stack | _Call | _Data | _Tuning | _Exit | _Status | _Note
_KNOWN = {record.__struct_config__.tag for record in _RECORDS.__args__}
_decode_record = json.Decoder(_RECORDS).decode
_decode_launch = json.Decoder(_Launch).decode


class Envelope(Struct):
    """Enough of any record to tell whose it is."""

    tpreport: Any = None
    type: Any = None


class NativeReader:
    def __init__(self, harvest: Harvest, batcher: Batcher) -> None:
        self.harvest, self.batcher = harvest, batcher
        self._begin(Process("unknown"))

    def _begin(self, process: Process) -> None:
        self.process = process
        self.stacks: dict[int, str] = {}
        self.calls: dict[int, _Call] = {}
        self.slots: dict[int, tuple[list[Row], int, str, Call]] = {}
        self.launches: list[tuple[int, int, int]] = []
        self.data: dict[tuple[int, int], _Data] = {}
        self.values: dict[tuple[object, ...], Value] = {}

    def header(self, version: Any, record: bytes) -> None:
        if isinstance(version, int) and version > FORMAT:
            raise TpreportError(
                f"This log has format {version} and this tpreport reads up to {FORMAT}: upgrade tpreport."
            )
        self.finish()
        self._begin(Process("unknown"))  # a damaged header costs itself, not the records after it
        self.process = json.decode(record, type=Process)
        self.harvest.processes.append(self.process)

    def launch(self, record: bytes, line: int) -> None:
        launch = _decode_launch(record)
        if launch.call is not None:
            if launch.call not in self.calls:
                raise ValueError("the launch's call record is missing")
            form = self.calls[launch.call]
            call = self._call(form, iter(launch.numbers or ()))
            rows, index = self.batcher.slot(self.process.id, self.process.rank, form.name, call)
            self.slots[launch.id] = rows, index, form.name, call
        elif launch.id not in self.slots:
            raise ValueError("the launch repeats one that is missing")
        self.launches.append((launch.id, launch.micros, line))

    def read(self, kind: Any, raw: bytes) -> None:
        if not isinstance(kind, str):
            raise ValueError("not a tpreport or tritonparse record")
        if kind not in _KNOWN:
            self.harvest.unknown_types.add(kind)
            return
        harvest, process = self.harvest, self.process
        match record := _decode_record(raw):
            case _Variant():
                harvest.variants.append((process.id, self._variant(record)))
            case _Stage():
                harvest.stages.append((compiled.variant_hash(record.hash), record.name, record.text))
            case _Stack():
                self.stacks[record.id] = harvest.keep(make_stack(record.frames))
            case _Call():
                record.variant = compiled.variant_hash(record.variant)
                self.calls[record.id] = record
            case _Data():
                self._add_data(record)
            case _Tuning():
                winner = record.winner if (record.winner or 0) < len(record.trials) else None
                tuning = Tuning(record.name, record.key, record.trials, winner, cached=record.cached)
                harvest.tunings.append((process.id, tuning))
            case _Exit():
                harvest.exits[process.id] = Exit(record.error, record.traceback)
            case _Status():
                harvest.statuses[record.run] = record.status
            case _Note():
                harvest.notes.append(record.text)

    def finish(self) -> None:
        """File the segment's launches, now that the statistics and timings that follow them are known."""
        start, slots, data = self.process.start, self.slots, self.data
        for launch, micros, line in self.launches:
            rows, index, _, _ = slots[launch]
            extra = data.get((launch, micros)) if data else None
            time = None if start is None else start + micros / 1e6
            rows.append(Row(line, index, time, extra and extra.gpu_us, (extra and extra.tensors) or None))  # type: ignore[arg-type]
        if self.launches:
            last = [slots[launch][2:] for launch, _, _ in self.launches[-LAST_LAUNCHES:]]
            self.harvest.last_launches[self.process.id] = last

    def _add_data(self, record: _Data) -> None:
        for tensor in record.tensors.values():
            if tensor.blob is not None and not (len(tensor.blob) == 128 and tensor.blob.isalnum()):
                raise ValueError("a blob's name is not a hash")
            if max(abs(tensor.nans or 0), abs(tensor.infs or 0)) >> 62:
                raise ValueError("a count is out of range")
        earlier = self.data.setdefault(record.launch, record)
        earlier.tensors = earlier.tensors or record.tensors
        earlier.gpu_us = earlier.gpu_us or record.gpu_us

    def _variant(self, record: _Variant) -> Variant:
        constants = {compiled.parse_path(path): value for path, value in record.constants.items()}
        attributes = {compiled.parse_path(path): pairs for path, pairs in record.attributes.items()}
        return Variant(
            hash=compiled.variant_hash(record.hash),
            name=record.name,
            target=compiled.target_name(record.metadata),
            metadata=record.metadata,
            environment=compiled.compiler_environment(record.environment),
            parameters=compiled.parameters(record.parameters, record.signature, constants, attributes),
            definitions=record.definitions,
            files=record.files,
            times=compiled.stage_times(record.times),
            compilations=int(record.cache_hit is False),
            cache_hits=int(record.cache_hit is True),
            compile_id=record.compile_id,
            stack=self.harvest.keep(make_stack(record.stack)) if record.stack else None,
            trial=record.trial,
            dry=self.process.dry,
            error=record.error,
            registers=record.registers,
            local_bytes=record.local_bytes,
            ranks=set() if self.process.rank is None else {self.process.rank},
        )

    def _call(self, form: _Call, numbers: Iterator[Any]) -> Call:
        grid = int(next(numbers)), int(next(numbers)), int(next(numbers))
        forms = iter(form.forms)
        values = tuple([self._value(forms, numbers, 0) for _ in form.names])
        stack = self.stacks.get(form.stack)
        return Call(form.variant, grid, form.names, values, stack, form.stream, form.trial, form.captured, form.test)

    def _value(self, forms: Iterator[Any], numbers: Iterator[Any], depth: int) -> Value:
        """The next argument: its form says how many numbers and further forms belong to it."""
        form = next(forms)
        if form == "int" or form == "float":
            return Scalar(form, str(next(numbers)))
        if depth > DEEPEST_VALUE:
            raise ValueError(f"an argument is nested over {DEEPEST_VALUE} deep")
        if form[0] == "tensor":
            key = (id(form), *[next(numbers) for _ in range(2 * form[3] + 4)])
            return self.values.get(key) or self.values.setdefault(key, _tensor(form, key[1:]))
        if form[0] == "group":
            _, kind, module, size, fields = form
            items = tuple([self._value(forms, numbers, depth + 1) for _ in range(size)])
            return Group(str(kind), items, None if fields is None else tuple(map(str, fields)), str(module))
        key = (id(form),)
        return self.values.get(key) or self.values.setdefault(key, convert(form[1], Value))


def _tensor(form: list[Any], numbers: tuple[Any, ...]) -> Tensor:
    _, dtype, size, rank, device = form
    *dimensions, offset, storage_bytes, storage, misalignment = map(int, numbers)
    shape, strides = tuple(dimensions[:rank]), tuple(dimensions[rank:])
    misalignment = (misalignment + offset * size) % 16
    return Tensor(str(dtype), shape, strides, int(size), str(device), offset, misalignment, storage, storage_bytes)
