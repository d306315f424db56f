"""Decodes tritonparse's raw and parsed records."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec import Raw, Struct, convert, json

from tpreport.errors import Malformed
from tpreport.file_names import files_named
from tpreport.logs import compiled
from tpreport.logs.harvest import UNKNOWN_PROCESS, Batcher, Harvest, Slot, Stack, make_stack
from tpreport.logs.tritonparse import signature
from tpreport.logs.tritonparse.source import PythonSource, definition_in, parameter_names
from tpreport.logs.tritonparse.tuning import decode_tuning
from tpreport.logs.tritonparse.values import Arguments, plain
from tpreport.model import Call, Definition, Parameter, Process, TensorData, Variant
from tpreport.model.launches import Row
from tpreport.model.stages import Stage, in_order

EXPORTER = "tpreport"  # in each exported record, and as the user in the names of exported files

_LARGEST_CACHED = 1 << 16  # bytes of one launch
_NULL = Raw(b"null")
_DERIVED = {"launch_diff", "ir_analysis", "autotune_analysis", "autotune_summary", "roofline"}  # by its parser
_TRIAL_FRAMES = {"_bench", "do_bench", "do_bench_cudagraph", "benchmark_all_configs", "benchmark_gpu", "bench"}
_FILE_NAME = re.compile(
    r"dedicated_log_triton_trace_(?P<user>.*?)_(?:rank_\w+?_)?(?:pid_\d+_)?(?:host_(?P<host>.*?)_)?(?:_mapped)?\."
)


class _Frame(Struct):
    filename: str = ""
    line: int | None = None
    name: str = ""
    loc: str | None = None


class _Payload(Struct):
    metadata: dict[str, Any]
    file_content: dict[str, str] = {}
    python_source: PythonSource | None = None
    pt_info: dict[str, Any] | None = None
    times: dict[str, Any] | None = None
    source_mappings: Raw = _NULL


class _Additions(Struct):
    """What tritonparse mixes into Triton's own metadata."""

    src_attrs: dict[str, list[tuple[str, int]]] | None = None
    src_constants: dict[str, Any] | None = None
    src_cache_key: Any = None
    times: dict[str, Any] | None = None
    env: dict[str, Any] | None = None
    cache_hit: Any = None


class _Identity(Struct):
    hash: str | None = None


class _Event(Struct):
    """Large fields stay undecoded: most launches repeat an earlier one's byte for byte."""

    event_type: str
    pid: int | None = None
    timestamp: str | None = None
    name: Raw = _NULL
    grid: Raw = _NULL
    stream: Raw = _NULL
    stack: Raw = _NULL
    compilation_metadata: Raw = _NULL
    extracted_args: Raw = _NULL
    payload: Raw = _NULL
    occurrence_id: Raw = _NULL
    exported_by: str | None = None


class _KnownLaunch(NamedTuple):
    slot: Slot
    data: dict[str, TensorData] | None


class _Caller(NamedTuple):
    stack: Stack
    is_trial: bool  # the stack passes through an autotuner's benchmark


_decode_event = json.Decoder(_Event).decode
_decode_arguments = json.Decoder(dict[str, Any] | None).decode
_decode_grid = json.Decoder(tuple[int, ...] | None).decode
_decode_stream = json.Decoder(int | None).decode
_decode_frames = json.Decoder(list[_Frame] | None).decode


def rank_in(place: str) -> int | None:
    """Only the name of a log, or of its folder, says which rank wrote it."""
    folder_and_name = "/".join(place.split("/")[-2:])
    ranks = re.findall(r"rank_(\d{1,9})(?:_|/|\.)", folder_and_name)
    return int(ranks[-1]) if ranks else None


class TritonparseReader:
    def __init__(self, harvest: Harvest, batcher: Batcher, place: str) -> None:
        self.harvest = harvest
        self.batcher = batcher
        self.rank = rank_in(place)
        named = _FILE_NAME.search(place)
        self.user: str | None = named["user"] if named else None
        self.host: str | None = named["host"] if named else None
        self.processes: dict[int | None, Process] = {}
        self.launches: dict[tuple[object, ...], _KnownLaunch] = {}

    def read(self, record: bytes, line: int) -> str:
        """Returns the id of the process that wrote the record."""
        event = _decode_event(record)
        if event.event_type == "launch":
            self._launch(event, line)
        elif event.event_type == "compilation":
            self._compilation(event)
        elif event.event_type == "autotune":
            tuning = decode_tuning(record)
            self.harvest.tunings.append((self._process(event).id, tuning))
        elif event.event_type in _DERIVED:
            self.harvest.parsed = True
        else:
            self.harvest.unknown_types.add(event.event_type)
        return self._process(event).id if event.pid else UNKNOWN_PROCESS

    def _process(self, event: _Event) -> Process:
        if event.pid not in self.processes:
            self.harvest.exported |= EXPORTER in (event.exported_by, self.user)
            process = Process(
                id=f"{self.host or ''}:{event.pid}",
                pid=event.pid,
                rank=self.rank,
                start=_seconds(event.timestamp),
                user=self.user,
                host=self.host,
            )
            self.processes[event.pid] = process
            self.harvest.processes.append(process)
        return self.processes[event.pid]

    def _launch(self, event: _Event, line: int) -> None:
        fields = (event.name, event.grid, event.stream, event.stack, event.compilation_metadata, event.extracted_args)
        key = (event.pid, *map(bytes, fields))
        known = self.launches.get(key)
        if known is None:
            known = self.launches[key] = self._new_launch(event)
        known.slot.rows.append(Row(line, known.slot.index, _seconds(event.timestamp), None, known.data))

    def _new_launch(self, event: _Event) -> _KnownLaunch:
        process = self._process(event)
        arguments = _arguments(bytes(event.extracted_args))
        caller = _caller(bytes(event.stack))
        grid = _decode_grid(event.grid)
        call = Call(
            variant=_variant(bytes(event.compilation_metadata)),
            grid=(*grid, 1, 1)[:3] if grid else None,
            names=arguments.names,
            values=arguments.values,
            stack=self.harvest.keep(caller.stack),
            stream=_decode_stream(event.stream),
            trial=caller.is_trial,
            captured=arguments.captured,
        )
        if len(event.extracted_args) + len(event.stack) + len(event.compilation_metadata) > _LARGEST_CACHED:
            for cached in (_caller, _variant, _arguments):
                cached.cache_clear()
        self.harvest.parsed |= event.occurrence_id != _NULL
        name = json.decode(event.name, type=str)
        return _KnownLaunch(self.batcher.slot(process.id, self.rank, name, call), arguments.data or None)

    def _compilation(self, event: _Event) -> None:
        payload = json.decode(event.payload, type=_Payload)
        self.harvest.parsed |= payload.source_mappings != _NULL
        metadata = payload.metadata
        if metadata.get("fake") or metadata.get("is_fake"):  # the parser's placeholder for a missing compilation
            return
        additions = convert(metadata, _Additions)
        stages = {name.rpartition(".")[2]: text for name, text in payload.file_content.items()}
        stages.pop("json", None)
        mlir = next((stages[name] for name in ("ttir", "glir", "ttgir") if name in stages), "")
        symbol = _symbol(payload)
        definition = definition_in(payload.python_source, symbol) if payload.python_source else None
        caller = _caller(bytes(event.stack))
        cache_hit = additions.cache_hit is True
        variant = Variant(
            hash=compiled.variant_hash(str(metadata.get("hash") or mlir)),
            name=definition.name if definition else symbol,
            target=compiled.target_name(metadata),
            metadata={key: value for key, value in metadata.items() if _is_tritons_own(key)},
            environment=compiled.compiler_environment(additions.env or {}),
            parameters=_parameters(definition, additions, mlir),
            definitions=(definition,) if definition else (),
            packed=in_order(Stage.of(name, text) for name, text in stages.items()),
            files=files_named(mlir),
            times=compiled.stage_times(additions.times or payload.times),
            compilations=int(not cache_hit),
            cache_hits=int(cache_hit),
            compile_id=_compile_id(payload.pt_info or {}),
            stack=self.harvest.keep(caller.stack),
            trial=caller.is_trial,
            ranks=set() if self.rank is None else {self.rank},
        )
        self.harvest.variants.append((self._process(event).id, variant))


def _is_tritons_own(metadata_key: str) -> bool:
    """Keys in capitals are environment variables."""
    return metadata_key not in _Additions.__struct_fields__ and not metadata_key.isupper()


def _symbol(payload: _Payload) -> str:
    if name := payload.metadata.get("name"):
        return str(name)
    if not payload.file_content:
        raise Malformed("the compilation has no name")
    first_file = next(iter(payload.file_content))
    return first_file.rpartition(".")[0]


def _parameters(definition: Definition | None, additions: _Additions, mlir: str) -> tuple[Parameter, ...]:
    constants = {compiled.parse_path(path): plain(value) for path, value in (additions.src_constants or {}).items()}
    attributes = {compiled.parse_path(path): pairs for path, pairs in (additions.src_attrs or {}).items()}
    return signature.parameters(parameter_names(definition) if definition else [], constants, attributes, mlir)


@lru_cache(1024)
def _caller(stack: bytes) -> _Caller:
    frames = _decode_frames(stack) or ()
    is_trial = any(
        frame.name in _TRIAL_FRAMES and frame.filename.endswith(("autotuner.py", "triton_heuristics.py"))
        for frame in frames
    )
    return _Caller(make_stack((one.filename, one.line or 0, one.name, one.loc or "") for one in frames), is_trial)


@lru_cache(1024)
def _variant(metadata: bytes) -> str | None:
    identity = json.decode(metadata, type=_Identity | None)
    return compiled.variant_hash(identity.hash) if identity and identity.hash else None


@lru_cache(1024)
def _arguments(raw: bytes) -> Arguments:
    return Arguments(_decode_arguments(raw) or {})


@lru_cache(256)
def _seconds(timestamp: str | None) -> float | None:
    try:
        moment = datetime.fromisoformat((timestamp or "").replace(".%f", ""))  # the writer leaves `%f` unformatted
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _compile_id(info: dict[str, Any]) -> str | None:
    if info.get("frame_id") is None:
        return None
    return f"{info['frame_id']}/{info.get('frame_compile_id')}"
