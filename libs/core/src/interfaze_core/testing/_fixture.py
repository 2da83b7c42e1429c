"""The pytest plugin, which pytest finds through this package's entry point."""

from collections.abc import Iterator

import pytest

from ._server import FakeInterfaze


@pytest.fixture
def fake_interfaze(monkeypatch: pytest.MonkeyPatch) -> Iterator[FakeInterfaze]:
    """A running `FakeInterfaze`, which every model made during the test uses by default."""
    with FakeInterfaze() as fake:
        monkeypatch.setenv("INTERFAZE_BASE_URL", fake.base_url)
        monkeypatch.setenv("INTERFAZE_API_KEY", "fake-interfaze-key")
        yield fake
