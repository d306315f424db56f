"""Every place where the recorder enters Triton and Inductor, with one file for each thing that it hooks.

Triton's public hooks are not enough: none reports failures, grids or arguments, and setting the JIT hooks crashes some
programs. So a few methods are wrapped, and the public hooks stay free for Proton and the user.
"""

from tpreport.capture.hooks import (
    autotuner,
    front_end,
    graphs,
    inductor_autotuner,
    inductor_launchers,
    kernel,
    launch,
    launcher,
)
from tpreport.capture.recorder import Recorder


def install(recorder: Recorder) -> None:
    for hook in (front_end, kernel, autotuner, inductor_autotuner):
        hook.install(recorder)
    if recorder.settings.launches:
        for hook in (launch, launcher, inductor_launchers, graphs):
            hook.install(recorder)
