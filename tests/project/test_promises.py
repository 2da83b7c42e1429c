"""Dumped models and stored messages keep opening. Never change a file in `stored_v1`."""

import json
import pickle

import pytest
from langchain_core.load import loads
from langchain_core.messages import messages_from_dict
from llama_index.core.llms import ChatMessage
from llama_index.llms.interfaze import Interfaze

from interfaze_core.results import get_results
from langchain_interfaze import ChatInterfaze
from tests.project.stored import STORED

CONTEXT = {"role": "tool", "tool_call_id": "ocr-1", "content": "Rent 950"}


def loaded(data):
    allowed = {"allowed_objects": [ChatInterfaze], "valid_namespaces": ["langchain_interfaze"]}
    return loads(data.decode(), secrets_from_env=True, **allowed)


@pytest.mark.parametrize(
    ("file", "load"),
    [
        ("langchain_model.json", loaded),
        ("langchain_model.pickle", pickle.loads),
        ("llamaindex_llm.json", lambda data: Interfaze.from_json(data.decode())),
        ("llamaindex_llm.pickle", pickle.loads),
    ],
)
def test_a_stored_model_makes_the_same_request(fake, file, load):
    model = load((STORED / file).read_bytes())
    assert model.base_url == "http://127.0.0.1:1/v1"
    model.base_url = fake.base_url
    model.invoke("Hi") if isinstance(model, ChatInterfaze) else model.complete("Hi")
    (request,) = fake.requests
    assert (request.body["model"], request.body["temperature"]) == ("interfaze-1-lite", 0.5)
    assert (request.guard, request.headers["x-interfaze-zdr"]) == (["S1"], "true")


def test_a_stored_langchain_message_keeps_its_extras_and_can_be_sent_again(fake):
    (message,) = messages_from_dict(json.loads((STORED / "langchain_message.json").read_text()))
    assert message.content_blocks[0] == {"type": "reasoning", "reasoning": "Clause 4."}
    assert get_results(message).ocr[0].text == "Rent 950"
    fake.dialect = "lite"
    ChatInterfaze().invoke(["Rent?", message])
    assert fake.requests[0].messages[1:3] == [CONTEXT, {"role": "assistant", "content": "950."}]


def test_a_stored_llamaindex_message_can_be_sent_again(fake):
    message = ChatMessage.model_validate_json((STORED / "llamaindex_message.json").read_text())
    fake.dialect = "lite"
    Interfaze().chat([ChatMessage("Rent?"), message])
    assert fake.requests[0].messages[1:3] == [CONTEXT, {"role": "assistant", "content": "950."}]
