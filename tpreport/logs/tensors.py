"""Turns blobs back into tensors. This alone in the package needs torch."""

import io
import os
from pathlib import Path
from typing import Any

from tpreport.errors import TpreportError
from tpreport.logs import blobs
from tpreport.logs.archives import BLOB_NAME
from tpreport.logs.streams import UNREADABLE
from tpreport.model import Blob


def load_tensor(path: str | os.PathLike[str], device: Any = "cpu") -> Any:
    """The tensor in a `.bin` or `.bin.gz` blob, once its contents are checked against the hash in its name."""
    name = BLOB_NAME.fullmatch(Path(path).name)
    if not name:
        raise TpreportError(f"{path} is not named like a blob: a BLAKE2b hash, then .bin or .bin.gz.")
    return load_blob(Blob(os.fspath(path), None, 0), name[1], device)


def load_blob(blob: Blob, digest: str, device: Any = "cpu") -> Any:
    import pickle

    try:
        import torch
    except ImportError as error:
        raise TpreportError("Loading tensors needs torch, which is not installed.") from error
    refusals: tuple[type[Exception], ...] = (*UNREADABLE, ValueError, pickle.UnpicklingError)
    try:
        tensor = torch.load(io.BytesIO(b"".join(blobs.contents(blob, digest))), map_location=device, weights_only=True)
    except refusals as error:
        reason = str(error).partition("\n")[0]
        raise TpreportError(f"{blob.path} cannot be loaded: {reason}") from error
    if not isinstance(tensor, torch.Tensor):
        raise TpreportError(f"{blob.path} does not hold a tensor.")
    return tensor
