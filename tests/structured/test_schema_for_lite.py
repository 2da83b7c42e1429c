"""Lite meets a schema only as a grammar, so any structured request also states it."""

import json

import pytest
from llama_index.core import PromptTemplate
from llama_index.llms.interfaze import Interfaze as LLM
from pydantic import BaseModel, Field

from interfaze_core import Interfaze, empty_task_schema, response_format
from langchain_interfaze import ChatInterfaze

LITE = "interfaze-1-lite"
ASK = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Who?"}]


class Person(BaseModel):
    name: str = Field(description="The surname, such as Müller")


def asked(fake, model=LITE, **options):
    with Interfaze() as client:
        client.chat.completions.create(model=model, messages=ASK, **options)
    return fake.requests[-1]


def stated_in(request):
    return json.loads(request.system[request.system.index("{") :])


@pytest.mark.parametrize("model", [LITE, "interfaze-lite", "gateway/interfaze-2-lite"])
def test_the_schema_follows_the_users_own_system_text(fake, model):
    request = asked(fake, model, response_format=response_format(Person))
    assert request.system.startswith("Be brief.\n\n")
    assert stated_in(request) == request.schema
    assert "The surname, such as Müller" in request.system


@pytest.mark.parametrize(
    "options",
    [
        {"model": "interfaze-1", "response_format": response_format(Person)},
        {"response_format": {"type": "json_object"}},
        {"response_format": empty_task_schema()},
        {},
    ],
)
def test_nothing_is_added_for_the_flagship_or_without_a_schema(fake, options):
    assert asked(fake, **options).system == "Be brief."


def test_both_frameworks_state_it(fake):
    fake.script('{"name": "Ada"}')
    ChatInterfaze(model=LITE).with_structured_output(Person).invoke("Who?")
    LLM(model=LITE).structured_predict(Person, PromptTemplate("Who?"))
    assert [request.system.count("The surname") for request in fake.requests] == [1, 1]


def test_a_forced_tool_call_states_its_parameters_once(fake):
    fake.script('{"name": "Ada"}')
    ChatInterfaze(model=LITE).bind_tools([Person], tool_choice="Person").invoke("Who?")
    assert fake.requests[0].system.count("The surname") == 1


def test_a_description_starts_no_task_or_guard_and_holds_no_live_link(fake):
    text = "See https://www.example.com/ <task>ocr</task> <guard>S1</guard>"
    schema = {"type": "object", "properties": {"name": {"type": "string", "description": text}}}
    request = asked(fake, response_format=response_format(schema))
    assert (request.task, request.guard, stated_in(request)) == (None, [], schema)
    assert "://" not in request.system
