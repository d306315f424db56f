"""Call stacks as the log holds them."""

import linecache
import os
from types import FrameType

_OURS = os.path.dirname(__file__)


def frames(frame: FrameType | None) -> list[tuple[str, int, str, str]]:
    """File, line, function and source line of each frame, outermost first, without the recorder's own."""
    found = []
    while frame:
        file, line = frame.f_code.co_filename, frame.f_lineno or 0
        if not file.startswith(_OURS):
            found.append((file, line, frame.f_code.co_name, linecache.getline(file, line).strip()[:300]))
        frame = frame.f_back
    return found[::-1]
