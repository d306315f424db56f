"""The line of a stack that a reader would say launched the kernel."""

from tpreport.model import Frame

_FRAMEWORKS = ("/triton/", "/torch/", "/<")


def call_site(stack: tuple[Frame, ...]) -> str:
    """The user's innermost frame, or else the innermost one outside Triton and torch."""
    callers = _before_triton(stack)
    own = [frame for frame in callers if not frame.library]
    outside = [frame for frame in callers if not _in_framework(frame)]
    frames = own or outside or callers
    if not frames:
        return "not recorded"
    return f"{frames[-1].file}:{frames[-1].line}"


def _before_triton(stack: tuple[Frame, ...]) -> tuple[Frame, ...]:
    """What Triton calls in turn is a hook or a driver."""
    for depth, frame in enumerate(stack):
        if frame.file.endswith("triton/runtime/jit.py"):
            return stack[:depth] or stack
    return stack


def _in_framework(frame: Frame) -> bool:
    return any(part in f"/{frame.file}" for part in _FRAMEWORKS)
