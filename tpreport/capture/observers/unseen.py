"""Hides an observer's tensor operations from the program's own dispatch and function modes."""

from collections.abc import Callable

import torch


def unseen[*Args, Result](work: Callable[[*Args], Result], *args: *Args) -> Result:
    with torch._C._DisableTorchDispatch(), torch._C.DisableTorchFunction():
        return work(*args)
