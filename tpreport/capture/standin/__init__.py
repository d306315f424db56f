"""A stand-in GPU: Triton's real JIT and compiler run for a target, and launches do nothing."""

from tpreport.capture.patches import Patches
from tpreport.capture.standin import autotuner, driver, inductor


def install(target: str, patches: Patches) -> None:
    driver_type = driver.install(target, patches)
    autotuner.install(patches)
    inductor.install(driver_type, patches)
