"""Reproduces one Triton kernel, with only torch and Triton. Run it with --help for its options."""

# Kernel:   scale, variant 89d5515b
# Versions: Triton 3.6.0, torch 2.11.0+cu130
# Target:   sm_90 (NVIDIA H100 80GB HBM3)
# Launch:   number 0, grid (4, 1, 1)
# Data:     from saved blobs, which may hold whole storages

import argparse
import gzip
import hashlib
import io
import os
import re
import sys
from collections.abc import Callable
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
import torch
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def scale(x_ptr, factor, n):
    offsets = tl.program_id(0) * 256 + tl.arange(0, 256)
    x = tl.load(x_ptr + offsets, mask=offsets < n)
    tl.store(x_ptr + offsets, x * factor, mask=offsets < n)


def arguments():
    return {
        'x_ptr': Tensor('float32', (1024,), (1,), storage=0, data=saved('1a8bc3e6eeb29e6934e3d745ae7fa51e86b6a0a06f27d75abd107a7dcac2de0f6ad900a1bbe824c74e636e230c14f53880151314e5b19b655e801e184b5a420b', normal(-0.0364535, 0.985161, -3.0373337268829346, 3.2880361080169678), whole=True)),
        'factor': 0.5,
        'n': 1024,
    }


GRID = (4, 1, 1)
OPTIONS = {
    'debug': False,
    'default_dot_input_precision': 'tf32',
    'enable_fp_fusion': True,
    'enable_reflect_ftz': True,
    'launch_cooperative_grid': False,
    'launch_pdl': False,
    'max_num_imprecise_acc_default': 1073741824,
    'num_ctas': 1,
    'num_stages': 3,
    'num_warps': 4,
    'sanitize_overflow': True,
}
SIGNATURE = {'x_ptr': '*fp32', 'factor': 'fp32', 'n': 'i32'}
ATTRIBUTES = {(0,): [('tt.divisibility', 16)], (2,): [('tt.divisibility', 16)]}
RECORDED = {
    'triton': '3.6.0',
    'target': 'sm_90',
    'code': 'f60379cb7cd75300',
    'environment': {},
    'limits': {},
    'unsafe': False,
    'notes': ('Tensor data: from saved blobs, which may hold whole storages.',),
}


# Support code from here on.


@dataclass
class Tensor:
    """A view, made only when the kernel is launched. Views with one `storage` number share memory."""

    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    storage: int
    offset: int = 0
    storage_bytes: int = 0
    data: Callable[[Any], None] | None = None  # zeros if None

    def end(self) -> int:
        last = self.offset + sum((size - 1) * stride for size, stride in zip(self.shape, self.strides))
        return max(self.storage_bytes, (last + 1) * int(getattr(torch, self.dtype).itemsize))


def assign(view: Any, values: Callable[[Any], Any]) -> None:
    """Write each element once, even where a stride of 0 repeats it."""
    once = view[tuple(slice(None if stride else 1) for stride in view.stride())]
    once.copy_(values(once.shape))


def normal(mean: float = 0.0, std: float = 1.0, low: float = -4.0, high: float = 4.0) -> Callable[[Any], None]:
    def values(shape: Any) -> Any:
        return (torch.randn(shape, dtype=torch.float64) * std + mean).clamp(low, high)

    return lambda view: assign(view, values)


def as_bytes(view: Any) -> Any:
    """The same elements, in a type that every device can copy."""
    size = view.element_size()
    strides = [stride * size for stride in view.stride()]
    raw = torch.empty(0, dtype=torch.uint8, device=view.device)
    return raw.set_(view.untyped_storage(), view.storage_offset() * size, (*view.shape, size), (*strides, 1))


def saved(digest: str, otherwise: Callable[[Any], None] | None = None, whole: bool = False) -> Callable[[Any], None]:
    """The recorded values, from a blob in the report or beside this script. A `whole` one also has what is around."""

    def fill(view: Any) -> None:
        here = Path(__file__).resolve().parent
        folders = [here, here / "blobs", here.parent / "blobs"]
        path = next((path for folder in folders for path in folder.glob(f"{digest}.bin*")), None)
        data = path.read_bytes() if path else b""
        data = gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data
        if hashlib.blake2b(data).hexdigest() != digest:
            print(f"note: blob {digest[:12]} is {'corrupt' if path else 'missing'}; its tensor is synthetic")
            if otherwise:
                otherwise(view)
            return
        source = torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)
        start = (view.storage_offset() - source.storage_offset()) * view.element_size()
        end = start + source.untyped_storage().nbytes()
        if whole and source.stride() == view.stride() and start >= 0 and end <= view.untyped_storage().nbytes():
            view.untyped_storage()[start:end].copy_(source.untyped_storage())
        elif source.dtype == view.dtype:
            assign(as_bytes(view), lambda shape: as_bytes(source)[tuple(map(slice, shape))])
        else:
            assign(view, lambda shape: source[tuple(map(slice, shape))])

    return fill


@dataclass
class Later:
    """An argument, such as a tensor descriptor, that is made from tensors."""

    make: Callable[..., Any]
    fields: dict[str, Any]


def rebuilt(value: Any, parts: list[Any]) -> Any:
    return type(value)(*parts) if hasattr(value, "_fields") else tuple(parts)


def allocate(arguments: dict[str, Any], device: str) -> tuple[list[Any], list[Any]]:
    """The kernel's arguments, and the tensors among them."""

    def walk(value: Any, on_tensor: Callable[[Tensor], Any], make: bool) -> Any:
        if isinstance(value, tuple):
            return rebuilt(value, [walk(item, on_tensor, make) for item in value])
        if isinstance(value, Later):
            fields = {name: walk(item, on_tensor, make) for name, item in value.fields.items()}
            return value.make(**fields) if make else None
        return on_tensor(value) if isinstance(value, Tensor) else value

    def create(tensor: Tensor) -> Any:
        view = torch.empty(0, dtype=getattr(torch, tensor.dtype), device=device)
        views.append(view.set_(storages[tensor.storage], tensor.offset, tensor.shape, tensor.strides))
        return view

    tensors: list[Tensor] = []
    views: list[Any] = []
    walk(tuple(arguments.values()), tensors.append, False)
    sizes = {tensor.storage: tensor.end() for tensor in sorted(tensors, key=Tensor.end)}
    storages = {
        key: torch.zeros(size, dtype=torch.uint8, device=device).untyped_storage() for key, size in sizes.items()
    }
    values = walk(tuple(arguments.values()), create, True)
    torch.manual_seed(0)
    for tensor, view in sorted(zip(tensors, views), key=lambda pair: "saved" in repr(pair[0].data)):
        if tensor.data:  # recorded values go last, in case views overlap
            tensor.data(view)
    return list(values), views


def from_source(kernel: Any, signature: dict[str, Any], attributes: dict[Any, Any], arguments: dict[str, Any]) -> Any:
    """The kernel with the recorded specialisation. Constants come from the arguments, so editing one takes effect."""
    constants = {}

    def specialise(kind: Any, value: Any, path: tuple[int, ...]) -> Any:
        if isinstance(kind, tuple):
            return rebuilt(value, [specialise(*pair, (*path, at)) for at, pair in enumerate(zip(kind, value))])
        if kind == "constexpr":
            constants[path] = value
        number = value.offset * getattr(torch, value.dtype).itemsize if hasattr(value, "offset") else value
        if isinstance(number, int) and number % 16 and path in attributes:  # an edit broke the promise
            attributes[path] = [pair for pair in attributes[path] if pair[0] != "tt.divisibility"]
        return kind

    types = {name: specialise(kind, arguments[name], (at,)) for at, (name, kind) in enumerate(signature.items())}
    gluon = sys.modules.get("triton.experimental.gluon._runtime")
    source = gluon.GluonASTSource if gluon and "Gluon" in type(kernel).__name__ else triton.compiler.ASTSource
    return source(kernel, types, constants, attributes)


def gpu_target(name: str) -> Any:
    if name.startswith("sm_"):
        return GPUTarget("cuda", int(name[3:]), 32)
    return GPUTarget("hip", name, 64 if name.startswith("gfx9") else 32)


def launcher(arguments: dict[str, Any], grid: tuple[int, int, int]) -> Callable[[Any, Any], None]:
    def run(kernel: Any, flags: Any) -> None:
        triton.set_allocator(lambda size, alignment, stream: torch.empty(size, dtype=torch.uint8, device="cuda"))
        values, tensors = allocate(arguments, "cuda")
        launch = kernel[grid]
        launch(*values)
        torch.cuda.synchronize()
        print("launched with grid", grid)
        if flags.save:
            torch.save([tensor.cpu() for tensor in tensors], flags.save)
        if flags.bench:
            print(f"{triton.testing.do_bench(lambda: launch(*values), return_mode='median') * 1000:.2f} us per launch")

    return run


def parse_flags() -> Any:
    parser = argparse.ArgumentParser(description="Compile and launch the recorded kernel.")
    parser.add_argument("--compile-only", action="store_true", help="compare with the recorded code; needs no GPU")
    parser.add_argument("--target", help="only compile, for a GPU such as sm_90 or gfx942")
    parser.add_argument("--bench", action="store_true", help="time the launch")
    parser.add_argument("--save", metavar="FILE", help="save the tensors after the launch")
    parser.add_argument("--force", action="store_true", help="launch even if that is unsafe")
    return parser.parse_args()


def same_code(kernel: Any, recorded: dict[str, Any]) -> str:
    if triton.__version__ != recorded["triton"] or not recorded["code"]:
        return "not comparable"
    return "yes" if fingerprint(kernel.asm) == recorded["code"] else "no"


def check_limits(metadata: Any, limits: dict[str, int]) -> None:
    """Fail as loading the kernel on the recorded GPU would."""
    required = {
        "shared memory": metadata.shared,
        "tensor memory": getattr(metadata, "tmem_size", None) or 0,
        "threads": metadata.num_warps * metadata.target.warp_size,
    }
    for resource, amount in required.items():
        if amount > limits.get(resource, amount):
            raise triton.OutOfResources(amount, limits[resource], resource)


def refuse(reason: str) -> None:
    print(reason, file=sys.stderr)
    sys.exit(2)


def main(source: Any, options: dict[str, Any], recorded: dict[str, Any], run: Any = None) -> None:
    flags = parse_flags()
    for note in recorded["notes"]:
        print("note:", note)
    os.environ.update(recorded["environment"])
    triton.knobs.compilation.always_compile = True

    only_compile = flags.compile_only or flags.target
    on_gpu = torch.cuda.is_available() and not only_compile
    if on_gpu:
        target = triton.runtime.driver.active.get_current_target()
    else:
        target = gpu_target(flags.target or recorded["target"])
    as_recorded = target == gpu_target(recorded["target"])
    if not as_recorded:
        options = {key: options[key] for key in ("num_warps", "num_stages", "debug") if key in options}
    kernel = triton.compile(source, target, options)
    verdict = same_code(kernel, recorded) if as_recorded else "not comparable"
    print("same code:", verdict, flush=True)
    if not on_gpu:
        if as_recorded:
            check_limits(kernel.metadata, recorded["limits"])
        if run and not only_compile:
            refuse("There is no GPU to launch on. --compile-only needs none.")
        sys.exit(verdict == "no")

    kernel._init_handles()  # loading may fail too
    if run and recorded["unsafe"] and not flags.force:
        refuse("Not launched, because replay is unsafe. --force launches anyway.")
    if run:
        run(kernel, flags)


def fingerprint(asm: Mapping[str, str]) -> str:
    """A hash of the PTX or AMDGCN without comments, source positions and debug sections."""
    if "ptx" in asm:
        code = re.sub(r"//.*", "", asm["ptx"])
        code = re.sub(r"(?<=assertFile_)\d+\[.*|(?<=\[param2\],) \d+(?=;)", "", code) if "assertFile" in code else code
    elif "tt.assert" in asm["ttgir"]:  # AMD builds an assertion's file name into the instructions
        code = re.sub(r"(?m)^#loc.*| loc\(.*|%[\w.$]+", "", asm["ttgir"])
    else:
        code = re.sub(r";.*", "", asm["amdgcn"])
    code = re.split(r"\.section\s+\.debug_", code)[0]
    for pattern in (r"\.(?:loc|file|version)\s.*", r"\$L__tmp\d+:", r"\.Ltmp\d+:"):
        code = re.sub(pattern, "", code)
    functions = re.findall(r"\.(?:func\s+(?:\(.*?\)\s*)?|type\s+)([\w.$]*__[\w.$]*)", code)
    for name in sorted(set(functions), key=len, reverse=True):  # a `noinline` function is named after its module
        code = code.replace(name, "function")
    return hashlib.sha256("".join(code.split()).encode()).hexdigest()[:16]


if __name__ == "__main__":
    main(from_source(scale, SIGNATURE, ATTRIBUTES, arguments()), OPTIONS, RECORDED, launcher(arguments(), GRID))
