"""What NVIDIA's tools and binaries say about a kernel."""

import struct
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

_SIZED = 4  # the form of an attribute whose value follows it
_REGISTERS = 0x2F
_FRAME = 0x11
_STACK = 0x12


class Usage(NamedTuple):
    registers: int | None
    local_bytes: int | None


class _SectionHeader(NamedTuple):
    name_offset: int  # within the section of names
    offset: int
    size: int


def usage(cubin: bytes) -> Usage:
    """Registers and local bytes per thread, from the attributes in the ELF section `.nv.info`."""
    info = _section(cubin, b".nv.info")
    found: dict[int, int] = {}
    at = 0
    while at + 4 <= len(info):
        form, attribute, size = struct.unpack_from("<BBH", info, at)
        at += 4
        if form == _SIZED:
            if attribute in (_REGISTERS, _FRAME, _STACK):  # a symbol's index, then its value
                found[attribute] = max(found.get(attribute, 0), struct.unpack_from("<I", info, at + 4)[0])
            at += size
    return Usage(found.get(_REGISTERS), found.get(_STACK, found.get(_FRAME)))


def _section(elf: bytes, name: bytes) -> bytes:
    table, entry_size, count, names_index = struct.unpack_from("<Q10xHHH", elf, 0x28)
    starts = [table + index * entry_size for index in range(count)]
    headers = [_SectionHeader(*struct.unpack_from("<I20xQQ", elf, start)) for start in starts]
    names = headers[names_index].offset
    for header in headers:
        if elf.startswith(name + b"\0", names + header.name_offset):
            return elf[header.offset : header.offset + header.size]
    return b""


def disassemble(cubin: bytes) -> str:
    """SASS with markers for the Python and the PTX line of each instruction."""
    from triton import knobs

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "kernel.cubin")
        path.write_bytes(cubin)
        command = [knobs.nvidia.nvdisasm.path, "-c", "-g", "-gp", str(path)]
        return subprocess.run(command, capture_output=True, check=True, text=True, errors="replace").stdout
