import json
from typing import Annotated, NotRequired, TypedDict

import openai
import pytest
from langchain_core.exceptions import ModelRefusalError, OutputParserException
from langchain_core.prompts import ChatPromptTemplate
from pydantic import BaseModel, Field

from interfaze_core import InvalidInputError
from interfaze_core.testing import FakeReply, FakeToolCall
from langchain_interfaze import ChatInterfaze
from tests.support.wire import OCR, function


class Tenant(BaseModel):
    name: str


class Lease(BaseModel):
    """A lease."""

    tenants: list[Tenant]
    rent: int = Field(gt=100)


class TenantDict(TypedDict):
    name: Annotated[str, ..., "The full name"]


class LeaseDict(TypedDict):
    tenants: list[TenantDict]
    rent: int


VALUE = {"tenants": [{"name": "Ann <think>B</think> Lee"}], "rent": 950}
TEXT = json.dumps(VALUE)
schemas = pytest.mark.parametrize(
    "schema", [Lease, LeaseDict, Lease.model_json_schema()], ids=["model", "typed", "json"]
)
methods = pytest.mark.parametrize("method", ["json_schema", "json_mode", "function_calling"])


def expected(schema):
    return Lease(**VALUE) if schema is Lease else VALUE


@schemas
@methods
async def test_it_survives_tags_and_fences(fake, run, schema, method):
    fake.script(lambda _: FakeReply(f"```json\n{TEXT}\n```", reasoning="{Hm}", precontext=[OCR]))
    model = ChatInterfaze().with_structured_output(schema, method=method)
    chain = ChatPromptTemplate([("user", "{question}")]) | model
    assert await run.invoke(chain, {"question": "Lease?"}) == expected(schema)
    assert (await run.stream(chain, {"question": "Lease?"}))[-1] == expected(schema)
    assert (fake.requests[0].schema is None) == (method == "json_mode")


@schemas
@pytest.mark.parametrize("method", ["json_schema", "json_mode"])
async def test_partial_objects_grow(fake, run, schema, method):
    fake.script(FakeReply(['{"tenants": [{"name": "A', 'nn"}]', ', "rent": 9', "50}"]))
    objects = await run.stream(
        ChatInterfaze().with_structured_output(schema, method=method), "Lease?"
    )
    if schema is Lease:
        seen = [(lease.tenants[0].name, lease.rent) for lease in objects]
    else:
        seen = [(lease["tenants"][0]["name"], lease.get("rent")) for lease in objects]
    assert seen == [("A", None), ("Ann", None), ("Ann", 9), ("Ann", 950)]


async def test_the_last_object_is_the_validated_one_even_if_a_partial_equals_it(fake, run):
    class Price(BaseModel):
        amount: float

        def model_post_init(self, context):
            self.amount + 0  # Fails while the field is missing.

    fake.script(FakeReply(['{"other": "a', '", "amount": 1', "}"]))
    *_, last = await run.stream(ChatInterfaze().with_structured_output(Price), "Price?")
    assert repr(last.amount) == "1.0"


async def test_a_streamed_list_is_not_added_to_its_partials(fake, run):
    fake.script(FakeReply(['{"result": [1,', " 2,", " 3]}"]))
    schema = {"title": "Numbers", "type": "array", "items": {"type": "integer"}}
    chain = ChatInterfaze().with_structured_output(schema) | sum
    assert await run.stream(chain, "Count") == [6]


BAD = {
    "cut by length": FakeReply(TEXT[:-2], finish_reason="length", precontext=[OCR]),
    "cut": FakeReply(TEXT[:-1], precontext=[OCR]),
    "prose": FakeReply("Sorry, no.", precontext=[OCR]),
    "empty": FakeReply("", precontext=[OCR]),
    "wrong type": FakeReply('{"tenants": [], "rent": "much"}', precontext=[OCR]),
    "missing field": FakeReply('{"rent": 950}', precontext=[OCR]),
}


@schemas
@methods
@pytest.mark.parametrize("name", BAD)
async def test_a_bad_answer_is_an_error_or_is_kept_raw(fake, run, schema, method, name):
    fake.script(lambda _: BAD[name])
    plain = ChatInterfaze().with_structured_output(schema, method=method)
    with_raw = ChatInterfaze().with_structured_output(schema, method=method, include_raw=True)
    for call in (run.invoke, run.stream):
        with pytest.raises(OutputParserException) as caught:
            await call(plain, "Lease?")
        assert isinstance(caught.value, openai.LengthFinishReasonError) == (name == "cut by length")
    for call in (run.invoke, run.merged):
        result = await call(with_raw, "Lease?")
        assert result["parsed"] is None
        assert isinstance(result["parsing_error"], OutputParserException)
        assert result["raw"].response_metadata["precontext"] == [OCR]


@schemas
@methods
async def test_a_guard_block_is_a_refusal(fake, run, schema, method):
    fake.script(lambda _: FakeReply(unsafe=["S7"]))
    model = ChatInterfaze(guard="S7")
    for call in (run.invoke, run.stream):
        with pytest.raises(ModelRefusalError, match="Privacy") as caught:
            await call(model.with_structured_output(schema, method=method), "Who?")
        assert caught.value.raw_message.content == "unsafe S7"
    result = await run.invoke(
        model.with_structured_output(schema, method=method, include_raw=True), "Who?"
    )
    assert isinstance(result["parsing_error"], ModelRefusalError)


@methods
async def test_include_raw_with_a_good_answer(fake, run, method):
    fake.script(lambda _: FakeReply(TEXT, precontext=[OCR]))
    model = ChatInterfaze().with_structured_output(Lease, method=method, include_raw=True)
    for call in (run.invoke, run.merged):
        result = await call(model, "Lease?")
        assert (result["parsed"], result["parsing_error"]) == (Lease(**VALUE), None)
        assert result["raw"].response_metadata["precontext"] == [OCR]


class Note(TypedDict):
    text: Annotated[str | None, None, "May be null"]
    tags: list[str | None]
    page: NotRequired[int]


@pytest.mark.parametrize(
    ("schema", "text", "value"),
    [
        (Note, '{"text": null, "tags": [null]}', {"text": None, "tags": [None]}),
        ({"type": "array", "items": {"type": "integer"}}, '{"result": [1, 2]}', [1, 2]),
        ({"name": "a", "parameters": {"type": "object", "properties": {}}}, "{}", {}),
        ({"name": "a", "schema": {"type": "object"}, "strict": True}, '{"b": 1}', {"b": 1}),
        (
            {"title": "Form", "properties": {"name": {"type": "string"}}},
            '{"name": "W-9"}',
            {"name": "W-9"},
        ),
    ],
)
async def test_other_forms_of_schema(fake, run, schema, text, value):
    fake.script(text)
    assert (await run.stream(ChatInterfaze().with_structured_output(schema), "Hi"))[-1] == value


def test_a_typed_dict_is_described_as_it_was_written(fake):
    ChatInterfaze().with_structured_output(Note).invoke("Hi")
    schema = fake.requests[0].schema
    assert (list(schema["properties"]), schema["required"]) == (["text", "tags", "page"], ["tags"])
    assert schema["properties"]["text"]["description"] == "May be null"


def test_a_schemas_remote_reference_is_not_fetched(fake):
    fake.script('{"a": 1}')
    schema = {"type": "object", "properties": {"a": {"$ref": f"{fake.base_url}/models"}}}
    with pytest.raises(OutputParserException, match="schema itself"):
        ChatInterfaze().with_structured_output(schema).invoke("Hi")
    assert len(fake.requests) == 1


def test_json_mode_alone_needs_no_schema(fake):
    fake.script('{"a": 1}')
    assert ChatInterfaze().with_structured_output(method="json_mode").invoke("Hi") == {"a": 1}
    with pytest.raises(InvalidInputError, match="needs a schema"):
        ChatInterfaze().with_structured_output()


def test_the_model_may_call_a_tool_first(fake):
    fake.script(FakeReply(tool_calls=[FakeToolCall("find")]))
    model = ChatInterfaze().with_structured_output(
        Lease, tools=[function("find")], include_raw=True
    )
    result = model.invoke("Lease?")
    assert (result["parsed"], result["parsing_error"]) == (None, None)
    assert result["raw"].tool_calls[0]["name"] == "find"


def test_disabled_params_are_not_added(fake):
    fake.script(FakeReply(tool_calls=[FakeToolCall("Lease", VALUE)]))
    model = ChatInterfaze(disabled_params={"tool_choice": None, "parallel_tool_calls": [False]})
    assert model.with_structured_output(Lease, method="function_calling").invoke("Hi") == Lease(
        **VALUE
    )
    assert set(fake.requests[0].body) == {"model", "messages", "tools"}
