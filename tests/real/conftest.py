import pytest

from engines.script import Engines


@pytest.fixture(scope="session")
def engines():
    with Engines() as running:
        yield running


@pytest.fixture
def real(fake, engines, tmp_path, monkeypatch):
    """The stand-in with the engines behind it, in a folder of the test's own."""
    monkeypatch.chdir(tmp_path)
    fake.script(engines)
    return fake
