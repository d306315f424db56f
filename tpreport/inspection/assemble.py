"""Fills in registers and SASS for logs that lack them, with the ptxas and nvdisasm that Triton ships."""

import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from tpreport import parallel
from tpreport.capture import cubin
from tpreport.errors import Malformed, TpreportError
from tpreport.model import Run, Variant
from tpreport.model.stages import Stage, in_order


def add_machine_code(run: Run) -> None:
    if not find_spec("triton"):
        raise TpreportError("--assemble needs Triton's ptxas and nvdisasm: pip install triton.")
    import triton

    variants = [variant for kernel in run.kernels for variant in kernel.variants if "ptx" in variant.packed]
    wanting = [one for one in variants if (one.registers is None or "sass" not in one.packed) and not one.error]
    if any(one.registers is None and one.metadata.get("triton_version") != triton.__version__ for one in wanting):
        run.notes.append(
            f"Registers come from Triton {triton.__version__}'s ptxas, not the recorded version's, and may differ."
        )
    with ThreadPoolExecutor(parallel.cores()) as pool:
        run.notes += dict.fromkeys(filter(None, pool.map(_assemble, wanting)))


def _assemble(variant: Variant) -> str | None:
    try:
        binary = _ptxas(variant)
        if variant.registers is None:
            variant.registers, variant.local_bytes = cubin.usage(binary)
        if "sass" not in variant.packed:
            variant.packed = in_order([*variant.packed.values(), Stage.of("sass", cubin.disassemble(binary))])
    except (subprocess.SubprocessError, OSError, Malformed, RuntimeError) as error:
        reason = (getattr(error, "stderr", None) or str(error)).strip().partition("\n")[0]
        return f"{variant.name} {variant.id} could not be assembled: {reason}"
    return None


def _ptxas(variant: Variant) -> bytes:
    """Only flags of our own choosing are passed: `ptx_options` is text from the log."""
    from triton.backends.nvidia import compiler

    ptx = variant.stage("ptx")
    target = re.search(r"^\.target (sm_(\d+)[af]?)", ptx, re.MULTILINE)
    if not target:
        raise Malformed("the PTX names no target")
    tool = compiler.get_ptxas(*[int(target[2])][: compiler.get_ptxas.__code__.co_argcount])
    # Inductor brings a newer ptxas, and writes its version into PTX that uses nothing new.
    newest = compiler.ptx_get_version(tool.version)
    ptx = re.sub(
        r"(?m)^\.version (\d+)\.(\d)", lambda m: f".version {min(int(m[1] + m[2]), newest) / 10}", ptx, count=1
    )
    flags = ["-lineinfo", f"--gpu-name={target[1]}"] + ["--fmad=false"] * (
        variant.metadata.get("enable_fp_fusion") is False
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.ptx").write_text(ptx)
        command = [tool.path, *flags, "kernel.ptx", "-o", "kernel.cubin"]
        subprocess.run(command, cwd=folder, capture_output=True, check=True, text=True, timeout=600)
        return Path(folder, "kernel.cubin").read_bytes()
