import pytest


@pytest.fixture(autouse=True)
def _quiet(quiet_agents):
    pass
