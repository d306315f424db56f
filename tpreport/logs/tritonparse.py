"""Decodes tritonparse's raw and parsed records."""

import ast
import re
import textwrap
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from msgspec import Raw, Struct, json

from tpreport.file_names import files_named
from tpreport.logs import compiled
from tpreport.logs.harvest import Batcher, Harvest, Stack, make_stack
from tpreport.logs.tritonparse_values import Arguments, plain
from tpreport.model import Call, Definition, Parameter, Process, TensorData, Trial, Tuning, Variant
from tpreport.model.launches import Row
from tpreport.model.stages import Stage, in_order
from tpreport.python_source import parse_definition

_LARGEST_CACHED = 1 << 16  # bytes of one launch
_NULL = Raw(b"null")
_DERIVED = {"launch_diff", "ir_analysis", "autotune_analysis", "autotune_summary", "roofline"}  # by its parser
_TRIAL_FRAMES = {"_bench", "do_bench", "do_bench_cudagraph", "benchmark_all_configs", "benchmark_gpu", "bench"}
_FILE_NAME = re.compile(r"dedicated_log_triton_trace_(.*?)_(?:rank_\w+?_)?(?:pid_\d+_)?(?:host_(.*?)_)?(?:_mapped)?\.")
_SPECIALISATION = ("src_attrs", "src_constants", "src_cache_key", "times", "env", "cache_hit")


class _Frame(Struct):
    filename: str = ""
    line: int | None = None
    name: str = ""
    loc: str | None = None


class _PythonSource(Struct):
    file_path: str = ""
    start_line: int = 1
    code: str = ""
    function_start_line: int | None = None


class _Payload(Struct):
    metadata: dict[str, Any]
    file_content: dict[str, str] = {}
    python_source: _PythonSource | None = None
    pt_info: dict[str, Any] | None = None
    times: dict[str, Any] | None = None
    source_mappings: Raw = _NULL


class _Identity(Struct):
    hash: str | None = None


class _Autotune(Struct):
    kernel_name: str
    best_config: str | None = None
    configs_timings: dict[str, list[float | str | None] | float | str | None] | None = None
    autotune_key: str | None = None
    cache_hit: bool = False


class Event(Struct):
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


decode_event = json.Decoder(Event).decode
_decode_arguments = json.Decoder(dict[str, Any] | None).decode
_decode_grid = json.Decoder(tuple[int, ...] | None).decode
_decode_stream = json.Decoder(int | None).decode
_decode_frames = json.Decoder(list[_Frame] | None).decode


class TritonparseReader:
    def __init__(self, harvest: Harvest, batcher: Batcher, place: str) -> None:
        self.harvest, self.batcher = harvest, batcher
        rank = re.findall(r"rank_(\d{1,9})(?:_|/|\.)", "/".join(place.split("/")[-2:]))
        self.rank = int(rank[-1]) if rank else None
        named = _FILE_NAME.search(place)
        self.user: str | None = named[1] if named else None
        self.host: str | None = named[2] if named else None
        self.processes: dict[int | None, Process] = {}
        self.slots: dict[tuple[object, ...], tuple[list[Row], int, dict[str, TensorData] | None]] = {}

    def read(self, event: Event, record: bytes, line: int) -> None:
        if event.event_type == "launch":
            self._launch(event, line)
        elif event.event_type == "compilation":
            self._compilation(event)
        elif event.event_type == "autotune":
            tuning = _tuning(json.decode(record, type=_Autotune))
            self.harvest.tunings.append((self._process(event).id, tuning))
        elif event.event_type in _DERIVED:
            self.harvest.derived = True
        else:
            self.harvest.unknown_types.add(event.event_type)

    def _process(self, event: Event) -> Process:
        if event.pid not in self.processes:
            start = _seconds(event.timestamp)
            process = Process(f"{self.host or ''}:{event.pid}", event.pid, self.rank, start)
            process.user, process.host = self.user, self.host
            self.processes[event.pid] = process
            self.harvest.processes.append(process)
        return self.processes[event.pid]

    def _launch(self, event: Event, line: int) -> None:
        fields = (event.name, event.grid, event.stream, event.stack, event.compilation_metadata, event.extracted_args)
        key = (event.pid, *map(bytes, fields))
        slot = self.slots.get(key) or self.slots.setdefault(key, self._slot(event))
        slot[0].append(Row(line, slot[1], _seconds(event.timestamp), None, slot[2]))

    def _slot(self, event: Event) -> tuple[list[Row], int, dict[str, TensorData] | None]:
        process = self._process(event)
        variant, arguments = _variant(bytes(event.compilation_metadata)), _arguments(bytes(event.extracted_args))
        frames, trial = _stack(bytes(event.stack))
        stack = self.harvest.keep(frames)
        grid = _decode_grid(event.grid)
        stream = _decode_stream(event.stream)
        grid = (*grid, 1, 1)[:3] if grid else None
        call = Call(variant, grid, arguments.names, arguments.values, stack, stream, trial, arguments.captured)
        if len(event.extracted_args) + len(event.stack) + len(event.compilation_metadata) > _LARGEST_CACHED:
            for cached in (_stack, _variant, _arguments):
                cached.cache_clear()
        self.harvest.derived |= event.occurrence_id != _NULL
        name = json.decode(event.name, type=str)
        return *self.batcher.slot(process.id, self.rank, name, call), arguments.data or None

    def _compilation(self, event: Event) -> None:
        payload = json.decode(event.payload, type=_Payload)
        self.harvest.derived |= payload.source_mappings != _NULL
        metadata = payload.metadata
        if metadata.get("fake") or metadata.get("is_fake"):  # the parser's placeholder for a missing compilation
            return
        stages = {name.rpartition(".")[2]: text for name, text in payload.file_content.items()}
        stages.pop("json", None)
        mlir = next((stages[name] for name in ("ttir", "glir", "ttgir") if name in stages), "")
        symbol = str(metadata.get("name") or next(iter(payload.file_content)).rpartition(".")[0])
        definition, names = _definition(payload.python_source, symbol)
        stack, trial = _stack(bytes(event.stack))
        cache_hit = metadata.get("cache_hit") is True
        variant = Variant(
            hash=compiled.variant_hash(str(metadata.get("hash") or mlir)),
            name=definition.name if definition else symbol,
            target=compiled.target_name(metadata),
            metadata={
                key: value for key, value in metadata.items() if key not in _SPECIALISATION and not key.isupper()
            },
            environment=compiled.compiler_environment(metadata.get("env") or {}),
            parameters=_parameters(names, metadata, mlir),
            definitions=(definition,) if definition else (),
            packed=in_order(Stage.of(name, text) for name, text in stages.items()),
            files=files_named(mlir),
            times=compiled.stage_times(metadata.get("times") or payload.times),
            compilations=int(not cache_hit),
            cache_hits=int(cache_hit),
            compile_id=_compile_id(payload.pt_info or {}),
            stack=self.harvest.keep(stack),
            trial=trial,
            ranks=set() if self.rank is None else {self.rank},
        )
        self.harvest.variants.append((self._process(event).id, variant))


@lru_cache(1024)
def _stack(raw: bytes) -> tuple[Stack, bool]:
    """The stack, and whether it passes through an autotuner's benchmark."""
    frames = _decode_frames(raw) or ()
    trial = any(
        frame.name in _TRIAL_FRAMES and frame.filename.endswith(("autotuner.py", "triton_heuristics.py"))
        for frame in frames
    )
    return make_stack((frame.filename, frame.line or 0, frame.name, frame.loc or "") for frame in frames), trial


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
    return f"{info['frame_id']}/{info.get('frame_compile_id')}" if info.get("frame_id") is not None else None


def _definition(source: _PythonSource | None, symbol: str) -> tuple[Definition | None, list[str]]:
    """The kernel's definition and its parameter names."""
    if source is None:
        return None, []
    lines = source.code.splitlines(keepends=True)
    first = source.function_start_line or source.start_line  # the former is set when the code is a whole file
    text = textwrap.dedent("".join(_one_function(lines[max(first - source.start_line, 0) :])))
    start = re.search(r"^def\s+(\w+)", text, re.MULTILINE)
    if not start:
        return Definition(symbol, source.file_path, first, text), []
    decorators, body = text[: start.start()], text[start.start() :]
    header = re.match(r".*?\)\s*(->[^:]*)?:[ \t]*(#[^\n]*)?\n", body, re.DOTALL)
    node = (header and parse_definition(header[0] + " pass")) or parse_definition(body)
    arguments = (
        node.args.posonlyargs + node.args.args + node.args.kwonlyargs if isinstance(node, ast.FunctionDef) else []
    )
    kind = "gluon" if "gluon.jit" in decorators else "jit"
    definition = Definition(start[1], source.file_path, first + decorators.count("\n"), body, decorators, kind)  # type: ignore[arg-type]
    return definition, [argument.arg for argument in arguments]


def _one_function(lines: list[str]) -> list[str]:
    """The lines up to the next definition at the first one's level."""
    indent = None
    for index, line in enumerate(lines):
        if indent is None:
            if line.lstrip().startswith("def "):
                indent = line[: len(line) - len(line.lstrip())]
        elif line.startswith((f"{indent}def ", f"{indent}@", f"{indent}class ", f"{indent}if __name__")):
            return lines[:index]
    return lines


def _parameters(names: list[str], metadata: dict[str, Any], mlir: str) -> tuple[Parameter, ...]:
    constants = {
        compiled.parse_path(path): plain(value) for path, value in (metadata.get("src_constants") or {}).items()
    }
    attributes = {compiled.parse_path(path): pairs for path, pairs in (metadata.get("src_attrs") or {}).items()}
    arguments = compiled.entry_arguments(mlir)
    if not names:  # without the source, positions in the IR cannot be matched to the specialisation's
        return tuple(Parameter(name or f"arg{index}", kind) for index, (name, kind) in enumerate(arguments))
    types: dict[str, Any] = {}
    for index, name in enumerate(names):
        if (index,) in constants or not arguments:
            continue
        inner = [path[1] for path in (*constants, *attributes) if len(path) == 2 and path[0] == index]
        own = sum(bool(label and re.fullmatch(rf"{re.escape(name)}(\.\d+)*", label)) for label, _ in arguments)
        fixed = {path[1] for path in constants if len(path) == 2 and path[0] == index}
        if inner or own > 1:
            size = min(max(max(inner, default=0) + 1, own + len(fixed)), len(arguments) + len(fixed))
            types[name] = ["constexpr" if at in fixed or not arguments else arguments.pop(0)[1] for at in range(size)]
        else:
            types[name] = arguments.pop(0)[1]
    return compiled.parameters(names, types, constants, attributes)


def _tuning(event: _Autotune) -> Tuning:
    trials = []
    for config, timing in (event.configs_timings or {}).items():
        median = timing[0] if isinstance(timing, list) else timing
        ms = float("inf") if median is None else float(median)
        settings = dict(re.findall(r"(\w+): (.*?)(?=, \w+: |$)", config))
        finite = 0 <= ms < float("inf")
        trials.append(
            Trial(
                {key: text for key, text in settings.items() if text != "None"},
                None,
                ms if finite else None,
                not finite,
            )
        )
    configs = list(event.configs_timings or ())
    winner = configs.index(event.best_config) if event.best_config in configs else None
    if len(trials) > 1 and len({trial.ms for trial in trials}) == 1:  # placeholders from a run without a GPU
        trials, winner = [Trial(trial.config, failed=trial.failed) for trial in trials], None
    return Tuning(event.kernel_name, event.autotune_key or "unknown", tuple(trials), winner, cached=event.cache_hit)
