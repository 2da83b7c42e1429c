"""LangChain's own suites, against the stand-in's hosted dialect."""

import json
import re
from types import SimpleNamespace
from unittest import mock

import httpx
import pytest
from langchain_tests.integration_tests import ChatModelIntegrationTests
from langchain_tests.unit_tests import ChatModelUnitTests

from interfaze_core.testing import FakeReply, FakeToolCall
from langchain_interfaze import ChatInterfaze
from tests.support.samples import PDF, PNG, WAV

pytestmark = pytest.mark.usefixtures("_scripted_model")


def play_the_model(request):
    """Call a tool when the prompt is about it. Like the service, take no notice of tool_choice."""
    if request.body.get("response_format", {}).get("type") == "json_object":
        return json.dumps({"setup": "Why?", "punchline": "Because."})
    if request.schema or request.messages[-1]["role"] == "tool":
        return None
    quoted = re.search(r"'(.+?)'", request.text)
    wanted = {
        "magic_function": ("magic_function(3)", {"input": 3}),
        "magic_function_no_args": ("magic_function", {}),
        "greeting_generator": ("greeting", {"answer_style": "Pirate"}),
        "get_weather": ("weather", {"location": "San Francisco"}),
        "unicode_customer": (
            "customer",
            {"customer_name": quoted and quoted[1], "description": ""},
        ),
    }
    for tool in request.body.get("tools", ()):
        name = tool["function"]["name"]
        if name in wanted and wanted[name][0] in request.text:
            return FakeReply(tool_calls=[FakeToolCall(name, wanted[name][1])])
    return None


@pytest.fixture
def _scripted_model(fake, monkeypatch):
    fake.script(play_the_model)
    files = {"pdf": PDF, "png": PNG, "wav": WAV}
    monkeypatch.setattr(httpx, "get", lambda url, **_: SimpleNamespace(content=files[url[-3:]]))
    monkeypatch.setenv("LANGCHAIN_TESTS_USER_AGENT", "none")


class Capabilities:
    chat_model_class = ChatInterfaze
    model_override_value = "interfaze-1-lite"
    has_tool_choice = True
    supports_anthropic_inputs = True
    supports_audio_inputs = True
    supports_image_inputs = True
    supports_image_tool_message = True
    supports_image_urls = True
    supports_json_mode = True
    supports_pdf_inputs = True
    supports_pdf_tool_message = True
    supports_video_inputs = True


class TestUnit(Capabilities, ChatModelUnitTests):
    @property
    def init_from_env_params(self):
        variables = {"INTERFAZE_API_KEY": "key", "INTERFAZE_BASE_URL": "http://127.0.0.1:1/v1"}
        return variables, {}, {"api_key": "key", "base_url": "http://127.0.0.1:1/v1"}

    @pytest.mark.xfail(
        reason="It loads with allowed_objects='all', which refuses every class outside LangChain's "
        "own list. test_drop_in.py loads the model with the class allowed.",
        raises=ValueError,
        strict=True,
    )
    def test_serdes(self, model):
        super().test_serdes(model, lambda name: mock.ANY)


class TestIntegration(Capabilities, ChatModelIntegrationTests):
    @property
    def supported_usage_metadata_details(self):
        details = ["reasoning_output", "cache_read_input"]
        return {"invoke": details, "stream": details}

    def invoke_with_reasoning_output(self, *, stream=False):
        model = ChatInterfaze(reasoning_effort="low", streaming=stream)
        return model.invoke("Why?")

    invoke_with_cache_read_input = invoke_with_reasoning_output
