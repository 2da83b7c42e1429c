from __future__ import annotations

import pickle
from typing import Annotated, Generic, NotRequired, Required, TypedDict, TypeVar

import pytest
from annotated_types import MaxLen
from langchain_core.exceptions import OutputParserException
from pydantic import AfterValidator, BeforeValidator, Field
from typing_extensions import ReadOnly

from interfaze_core.testing import FakeReply
from langchain_interfaze import ChatInterfaze

T = TypeVar("T")


class Base(TypedDict, total=False):
    name: Required[Annotated[str, "The name"]]
    nickname: str


class Part(Base):
    count: ReadOnly[Annotated[int, Field(gt=0, description="How many")]]
    codes: NotRequired[list[Annotated[str, MaxLen(2)]]]
    parts: Annotated[NotRequired[list[Part] | None], ..., "What it is made of"]


class Page(TypedDict, Generic[T]):
    items: tuple[T, ...]


def test_all_annotations_reach_the_schema(fake):
    fake.script('{"items": [{"name": "Lock", "count": 1}]}')
    answer = ChatInterfaze().with_structured_output(Page[Part]).invoke("Hi")
    assert answer == {"items": [{"name": "Lock", "count": 1}]}
    part = fake.requests[0].schema["$defs"]["Part"]
    assert part["required"] == ["name", "count"]
    fields = part["properties"]
    described = [fields[name]["description"] for name in ("name", "count", "parts")]
    assert described == ["The name", "How many", "What it is made of"]
    assert (fields["count"]["exclusiveMinimum"], fields["codes"]["items"]["maxLength"]) == (0, 2)


@pytest.mark.parametrize(
    "more", ['"count": 0', '"count": 1, "codes": ["abc"]', '"count": 1, "parts": [{"name": "Pin"}]']
)
def test_all_annotations_are_checked(fake, more):
    fake.script(f'{{"name": "Lock", {more}}}')
    with pytest.raises(OutputParserException):
        ChatInterfaze().with_structured_output(Part).invoke("Hi")


def test_a_local_class_may_name_itself(fake):
    class Node(TypedDict):
        next: Node | None

    fake.script('{"next": {"next": null}}')
    assert ChatInterfaze().with_structured_output(Node).invoke("Hi") == {"next": {"next": None}}
    assert fake.requests[0].schema["type"] == "object"


def test_it_serves_as_a_tool(fake):
    ChatInterfaze().bind_tools([Part]).invoke("Hi")
    function = fake.requests[0].body["tools"][0]["function"]
    assert (function["name"], function["parameters"]["required"]) == ("Part", ["name", "count"])


def capitals(text):
    if not text.isalpha():
        raise ValueError("only letters")
    return text.upper()


class Order(TypedDict):
    codes: list[Annotated[str, AfterValidator(capitals)]]
    total: Annotated[int, BeforeValidator(lambda text: text.replace(",", "")), Field(alias="Sum")]
    note: NotRequired[str]


def test_validators_and_aliases_count(fake):
    fake.script('{"codes": ["ab"], "Sum": "1,200"}', '{"codes": ["a1"], "Sum": "1"}')
    structured = pickle.loads(pickle.dumps(ChatInterfaze().with_structured_output(Order)))
    assert structured.invoke("Hi") == {"codes": ["AB"], "total": 1200}
    assert fake.requests[0].schema["required"] == ["codes", "Sum"]
    assert "default" not in fake.requests[0].schema["properties"]["note"]
    with pytest.raises(OutputParserException, match="only letters"):
        structured.invoke("Hi")


def test_a_key_with_an_alias_grows_under_its_own_name(fake):
    class Lease(TypedDict):
        tenant: Annotated[str, Field(alias="Tenant")]

    fake.script(FakeReply(['{"Tenant": "A', "n", 'n"}']))
    seen = list(ChatInterfaze().with_structured_output(Lease).stream("Hi"))
    assert seen == [{"tenant": "A"}, {"tenant": "An"}, {"tenant": "Ann"}]
