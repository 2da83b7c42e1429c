import asyncio
import os
import warnings

import pytest
from hypothesis import HealthCheck, settings
from pydantic import PydanticDeprecationWarning

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("HYPOTHESIS_EXAMPLES", 300)),
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Start the soak first, so that no core waits for it at the end."""
    items.sort(key=lambda item: item.path.parent.name != "soak")


@pytest.fixture(scope="session")
def _no_certificates(tmp_path_factory):
    return str(tmp_path_factory.mktemp("certificates"))


@pytest.fixture(autouse=True)
def _no_outside_settings(request, monkeypatch, _no_certificates):
    """A developer's own key, tracing or proxy must not reach the offline tests."""
    if request.node.get_closest_marker("live"):
        return
    for name in list(os.environ):
        ours = name.startswith(("INTERFAZE_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_", "LC_OUTPUT"))
        if ours or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    # The stand-in speaks no TLS, and each new HTTP client would parse every trusted certificate.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", _no_certificates)


@pytest.fixture
def quiet_agents():
    """LlamaIndex's agents call deprecated code."""
    warnings.simplefilter("ignore", PydanticDeprecationWarning)
    warnings.filterwarnings("ignore", "is_running called from within a step")
    warnings.filterwarnings("ignore", "'asyncio.iscoroutinefunction'", module="workflows")


@pytest.fixture
def fake(_no_outside_settings, fake_interfaze):
    return fake_interfaze


@pytest.fixture(params=["hosted", "lite"])
def either(request, fake):
    """The stand-in, in each dialect."""
    fake.dialect = request.param
    return fake


@pytest.fixture(autouse=True, scope="session")
def _no_default_loop():
    """LlamaIndex's sync calls would have asyncio make a loop that nobody closes."""
    asyncio.set_event_loop(None)
