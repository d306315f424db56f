"""Keeps `Journal.test` current under pytest, whether or not tpreport's plugin is loaded."""

import os
from collections.abc import Callable
from typing import Any

from tpreport.capture.journal import Journal
from tpreport.capture.patches import Patches


def follow_tests(patches: Patches, after_phase: Callable[[], None]) -> None:
    """`after_phase` is called when a test's setup, call or teardown is over, while the test is still current."""

    def hook(runner: Any) -> None:
        update_variable = runner._update_current_test_var

        def wrapper(*args: Any, **kwargs: Any) -> None:
            after_phase()
            update_variable(*args, **kwargs)
            _read_variable()

        patches.set(runner, "_update_current_test_var", wrapper)

    _read_variable()
    patches.on_import("_pytest.runner", hook, "the report will not name tests")


def _read_variable() -> None:
    """Reading it at every launch would be slow. A process that a test starts inherits it."""
    test, _, _phase = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")
    Journal.test = test or None
