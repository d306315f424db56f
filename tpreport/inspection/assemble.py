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

    wanting = [variant for kernel in run.kernels for variant in kernel.variants if _lacks_machine_code(variant)]
    if any(one.registers is None and one.metadata.get("triton_version") != triton.__version__ for one in wanting):
        run.notes.append(
            f"Registers come from Triton {triton.__version__}'s ptxas, not the recorded version's, and may differ."
        )
    with ThreadPoolExecutor(parallel.cores()) as pool:
        run.notes += dict.fromkeys(filter(None, pool.map(_assemble, wanting)))


def _lacks_machine_code(variant: Variant) -> bool:
    if variant.error or "ptx" not in variant.packed:
        return False
    return variant.registers is None or "sass" not in variant.packed


def _assemble(variant: Variant) -> str | None:
    """Returns a note if the tools refuse."""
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
    target = re.search(r"^\.target (?P<name>sm_(?P<capability>\d{1,4})[af]?)", ptx, re.MULTILINE)
    if not target:
        raise Malformed("the PTX names no target")
    takes_capability = compiler.get_ptxas.__code__.co_argcount > 0  # which differs between Triton's versions
    tool = compiler.get_ptxas(int(target["capability"])) if takes_capability else compiler.get_ptxas()
    ptx = _limit_version(ptx, compiler.ptx_get_version(tool.version))
    flags = ["-lineinfo", f"--gpu-name={target['name']}"]
    if variant.metadata.get("enable_fp_fusion") is False:
        flags.append("--fmad=false")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.ptx").write_text(ptx)
        command = [tool.path, *flags, "kernel.ptx", "-o", "kernel.cubin"]
        subprocess.run(command, cwd=folder, capture_output=True, check=True, text=True, timeout=600)
        return Path(folder, "kernel.cubin").read_bytes()


def _limit_version(ptx: str, newest: int) -> str:
    """Inductor brings a newer ptxas, and writes its version into PTX that uses nothing new. `newest` is 88 for 8.8."""

    def limited(version: re.Match[str]) -> str:
        return f".version {min(int(version['major'] + version['minor']), newest) / 10}"

    return re.sub(r"(?m)^\.version (?P<major>\d{1,3})\.(?P<minor>\d)", limited, ptx, count=1)
