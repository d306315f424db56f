"""Reproduces one Triton kernel, with only torch and Triton. Run it with --help for its options."""

# Kernel:   add_bias, variant f6c4974a
# Versions: Triton 3.6.0, torch 2.11.0+cu130
# Target:   sm_90 (NVIDIA H100 80GB HBM3)
# Failed:   CompilationError in the frontend stage
# No launch with arguments was recorded, so this script only compiles and loads the kernel.

import argparse
import hashlib
import os
import re
import sys
from collections.abc import Mapping
from typing import Any
import torch
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def add_bias(x_ptr, bias_ptr):
    x = tl.load(x_ptr + tl.arange(0, 128))
    bias = tl.load(bias_ptr + tl.arange(0, 64))
    tl.store(x_ptr + tl.arange(0, 128), x + bias)


def arguments():
    return {
        'x_ptr': ...,  # not recorded
        'bias_ptr': ...,  # not recorded
    }


OPTIONS = {
    'num_warps': 4,
    'num_ctas': 1,
    'num_stages': 3,
    'enable_fp_fusion': True,
    'enable_reflect_ftz': True,
    'launch_cooperative_grid': False,
    'launch_pdl': False,
    'default_dot_input_precision': 'tf32',
    'max_num_imprecise_acc_default': 1073741824,
    'debug': False,
    'sanitize_overflow': True,
}
SIGNATURE = {'x_ptr': '*fp32', 'bias_ptr': '*fp32'}
ATTRIBUTES = {(0,): [('tt.divisibility', 16)], (1,): [('tt.divisibility', 16)]}
RECORDED = {
    'triton': '3.6.0',
    'target': 'sm_90',
    'code': None,
    'environment': {},
    'limits': {},
    'unsafe': False,
    'notes': ('No launch with arguments was recorded, so this script only compiles and loads the kernel.',),
}


# Support code from here on.


def rebuilt(value: Any, parts: list[Any]) -> Any:
    return type(value)(*parts) if hasattr(value, "_fields") else tuple(parts)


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
    main(from_source(add_bias, SIGNATURE, ATTRIBUTES, arguments()), OPTIONS, RECORDED)
