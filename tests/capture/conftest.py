import sys
import textwrap

import pytest
from helpers import execute, program

import tpreport

PREAMBLE = """
from zoo import add

logs = sys.argv[1]
x = torch.zeros(1024)

def launch(n=1024):
    add[(4,)](x, x, x, n, BLOCK=256)
"""


@pytest.fixture
def script(tmp_path):
    """script(text) writes a program in which `launch()` launches `add`, and `logs` is the first argument."""
    return lambda text: program(tmp_path, PREAMBLE + textwrap.dedent(text))


@pytest.fixture
def run_python(script, tmp_path):
    """run_python(text) runs a script that records by itself into `logs`. It gives the run and the finished process."""

    def run(text):
        result = execute(sys.executable, script(text), tmp_path / "logs")
        return tpreport.read(tmp_path / "logs"), result

    return run
