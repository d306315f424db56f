"""The example's report, which most browser tests open."""

import pytest
from helpers import EXAMPLE_LOGS


@pytest.fixture
def site(site_of):
    return site_of(EXAMPLE_LOGS)
