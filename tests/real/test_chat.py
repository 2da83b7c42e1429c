import pytest
from langchain_core.messages import HumanMessage
from llama_index.core import PromptTemplate
from llama_index.core.llms import ChatMessage, ImageBlock, TextBlock
from llama_index.llms.interfaze import Interfaze
from pydantic import BaseModel

import interfaze_core as core
from engines.voice import speak
from interfaze_core import inputs
from langchain_interfaze import ChatInterfaze
from tests.real.scans import INVOICE, scan

BRIEF = {"temperature": 0, "max_tokens": 60, "max_retries": 0}
CAPITAL = "What is the capital of France?"
PERSON = "Maria is 34 years old. Give her name and age as JSON."


class Person(BaseModel):
    name: str
    age: int


@pytest.fixture(autouse=True, params=["hosted", "lite"])
def _each_dialect(request, real):
    real.dialect = request.param


def test_langchain_streams_an_answer_token_by_token():
    chunks = list(ChatInterfaze(**BRIEF).stream(CAPITAL))
    whole = sum(chunks[1:], chunks[0])
    assert "Paris" in whole.text
    # The last token ends the answer, and has no text.
    assert sum(bool(chunk.text) for chunk in chunks) == whole.usage_metadata["output_tokens"] - 1


def test_llamaindex_streams_an_answer():
    chunks = list(Interfaze(**BRIEF).stream_chat([ChatMessage(CAPITAL)]))
    assert len(chunks) > 1
    assert "Paris" in chunks[-1].message.content
    assert "".join(chunk.delta for chunk in chunks) == chunks[-1].message.content


def test_langchain_gives_a_structured_answer():
    model = ChatInterfaze(**BRIEF).with_structured_output(Person)
    assert model.invoke(PERSON) == Person(name="Maria", age=34)


def test_llamaindex_gives_a_structured_answer():
    answer = Interfaze(**BRIEF).structured_predict(Person, PromptTemplate(PERSON))
    assert answer == Person(name="Maria", age=34)


def test_a_picture_in_a_chat_is_read_and_comes_back_as_precontext():
    picture = ImageBlock(path=scan("invoice.png", INVOICE))
    question = ChatMessage(blocks=[TextBlock(text="What is the total?"), picture])
    response = Interfaze(**BRIEF).chat([question])
    assert "417.50" in response.message.content
    [entry] = response.additional_kwargs["precontext"]
    assert (entry["name"], entry["result"]["extracted_text"]) == ("ocr", "\n".join(INVOICE))


def test_a_recording_in_a_chat_is_heard_and_comes_back_as_precontext():
    said, question = "The meeting is on Monday.", "When is the meeting?"
    model = ChatInterfaze(max_tokens=1)
    answer = model.invoke([HumanMessage([question, inputs.audio(speak([said]))])])
    [entry] = answer.response_metadata["precontext"]
    assert entry["name"] == "stt"
    assert "meeting is on Monday" in entry["result"]["text"]
    # The model was given those words, as if they had been typed.
    typed = model.invoke(f"{entry['result']['text']}\n\n{question}")
    assert answer.usage_metadata == typed.usage_metadata


def test_a_prompt_past_the_context_is_an_overflow():
    with pytest.raises(core.ContextOverflowError):
        ChatInterfaze(**BRIEF).invoke("word " * 9000)
