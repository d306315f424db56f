"""Tells whether a launch will get the scratch memory that its kernel needs."""

import traceback
from contextvars import ContextVar
from typing import Any

from triton.runtime import _allocation

from tpreport.capture.stacks import format_error
from tpreport.log_format import Failure

# As Triton's launcher words it.
_REFUSAL = "Kernel requires a runtime memory allocation, but no allocator was set."


def needs_scratch(kernel: Any) -> bool:
    return bool(getattr(kernel.metadata, "global_scratch_size", 0))


def is_missing() -> bool:
    """From Triton 3.5, each thread has an allocator of its own."""
    allocator = _allocation._allocator
    if isinstance(allocator, ContextVar):
        allocator = allocator.get()
    return isinstance(allocator, _allocation.NullAllocator)


def failure() -> Failure:
    """It is filed under loading, which is the stage that follows a good compilation."""
    shown = format_error(RuntimeError(_REFUSAL), traceback.extract_stack())
    return Failure(stage="load", type="NoAllocator", message=_REFUSAL, traceback=shown)
