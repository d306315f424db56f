"""Raises what a GPU's driver would, with no GPU: python pretend_faults.py WAY."""

import os
import sys

import light
import triton

FAULT = "CUDA error: an illegal memory access was encountered"


def fault(*_):
    raise RuntimeError(FAULT)


def late():
    light.launch(light.zeros)
    light.launch(light.zeros)
    for _ in range(20):
        light.launch(light.ones)
    try:
        raise ConnectionError(os.environ["SECRET"])
    except ConnectionError:
        try:
            fault()
        except RuntimeError as error:
            raise ValueError(os.environ["SECRET"]) from error


def in_launch():
    light.launch(light.ones)
    light.launch(light.zeros)
    triton.knobs.runtime.launch_exit_hook = fault
    light.launch(light.zeros)


def unrelated():
    light.launch()
    raise RuntimeError(f"CUDA error: out of memory for {os.environ['SECRET']}")


if __name__ == "__main__":
    globals()[sys.argv[1]]()
