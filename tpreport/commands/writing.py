"""Writes files that the user may go on to edit."""

from pathlib import Path

from tpreport.errors import TpreportError


def write_unless_edited(path: Path, text: str) -> None:
    data = text.encode()
    if path.exists() and path.read_bytes() != data:
        raise TpreportError(f"{path} exists and differs; it may hold your edits. Move it, or choose another folder.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
