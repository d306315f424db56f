"""Loop lengths worked out from a launch's scalars."""

import pytest

from tpreport.analysis.estimates import costs, estimate
from tpreport.ir import mlir
from tpreport.ir.locations import Locations
from tpreport.model import Call, Parameter, Scalar

TTIR = """
tt.func public @kernel(%n: i32, %step: i32) {
  %zero = arith.constant 0 : i32
  %programs = tt.get_num_programs y : i32
  %stop = arith.divsi %n, %programs : i32
  scf.for %i = %zero to %stop step %step : i32 {
    %sum = arith.addf %a, %b : tensor<8xf32>
  }
}
"""


def estimate_for(grid, n, step):
    _, ops = mlir.parse(TTIR, Locations())
    work = costs(ops, [Parameter("n", "i32"), Parameter("step", "i32")])
    return estimate(work, Call(None, grid, ("n", "step"), (Scalar.of(n), Scalar.of(step)), None, None))


def test_work_is_repeated_by_trips_and_programs():
    assert estimate_for(grid=(3, 2, 1), n=20, step=4).flops == 8 * 3 * 6


@pytest.mark.parametrize(
    ("grid", "n", "step"),
    [
        pytest.param((1, 1, 1), 20, 0, id="no step"),
        pytest.param((1, 0, 1), 20, 4, id="division by zero"),
        pytest.param((1,), 20, 4, id="missing axis"),
        pytest.param((1, 1, 1), 2.5, 4, id="not an integer"),
        pytest.param((1, 1, 1), 10**300, 4, id="endless"),
        pytest.param((1, 1, 1), 10**400, 4, id="beyond a float"),
    ],
)
def test_a_loop_without_a_length_has_no_estimate(grid, n, step):
    assert estimate_for(grid, n, step) is None
