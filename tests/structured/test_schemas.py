"""Schemas keep their meaning, and right answers pass."""

import json
from dataclasses import dataclass
from typing import Annotated, Literal

import pydantic.v1
import pytest
from pydantic import AliasChoices, AliasPath, BaseModel, Field, RootModel

from interfaze_core import GuardError, Interfaze, OutputSchema, Reply, StructuredOutputError
from tests.support.wire import HI


def parse(schema, text, **reply):
    return OutputSchema(schema).parse(Reply(text=text, **reply))


def holding(rule):
    return {"type": "object", "properties": {"a": rule}}


class Clause(BaseModel):
    parts: list[Annotated["Clause", Field(description="A part")]]


class Section(BaseModel):
    note: "Note" = Field(description="Its note")


class Note(BaseModel):
    sections: list[Annotated[Section, Field(title="Cited")]]


class Outline(RootModel[list["Outline"]]):
    pass


@pytest.mark.parametrize(
    ("schema", "answer"),
    [
        (Clause, {"parts": [{"parts": []}]}),
        (Section, {"note": {"sections": [{"note": {"sections": []}}]}}),
    ],
)
def test_a_model_may_describe_a_reference_to_itself(fake, schema, answer):
    fake.script(json.dumps(answer))
    completion = Interfaze().chat.completions.parse(messages=HI, response_format=schema)
    assert completion.choices[0].message.parsed == schema(**answer)
    sent = fake.requests[0].schema
    assert (sent["type"], sent["additionalProperties"]) == ("object", False)
    assert "description" in json.dumps(sent)
    assert parse(sent, json.dumps(answer)) == answer


@pytest.mark.parametrize("strict", [True, False])
def test_a_recursive_list_is_asked_for_inside_an_object(strict):
    schema = OutputSchema(Outline, strict=strict)
    assert schema.response_format["json_schema"]["schema"]["required"] == ["result"]
    assert schema.parse(Reply(text='{"result": [[]]}')) == Outline([Outline([])])


LETTERS = {"patternProperties": {r"^\p{Lu}": {"type": "integer"}}, "additionalProperties": False}


@pytest.mark.parametrize(
    ("rule", "right", "wrong"),
    [
        ({"multipleOf": 0.01}, 19.99, 19.995),
        ({"multipleOf": 0.1}, 1e21, 1e-7),
        ({"pattern": r"^\p{L}+$"}, "Zoë", "Zo3"),
        ({"pattern": r"^(?<year>\d{4})\u{1F30A}$"}, "2027🌊", "2027"),
        (LETTERS, {"Ärger": 1}, {"ärger": 1}),
        (LETTERS, {}, {"Ärger": "x"}),
        ({"type": "string", "nullable": True}, None, []),
        ({"type": "array", "items": [{"type": "string"}]}, ["x", 1], [None]),
        ({"minimum": 0, "exclusiveMinimum": True}, 0.5, 0),
    ],
)
def test_a_keyword_means_what_its_author_meant(rule, right, wrong):
    assert parse(holding(rule), json.dumps({"a": right})) == {"a": right}
    with pytest.raises(StructuredOutputError, match=r"\$\.a"):
        parse(holding(rule), json.dumps({"a": wrong}))


def test_the_same_holds_behind_a_reference_to_the_root():
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "properties": {"price": {"multipleOf": 0.01}, "next": {"$ref": "#"}},
    }
    assert parse(schema, '{"next": {"price": 19.99}}') == {"next": {"price": 19.99}}


class Place(BaseModel):
    zip: str = Field(alias="zipCode")
    floor: Literal["1", "2"] | None = None
    size: int | str = 0


class Letter(BaseModel):
    to: list[Place] | None
    version: str | None


def test_a_number_becomes_the_string_that_was_asked_for(fake):
    text = '{"to": [{"zipCode": 46143, "floor": 2, "size": 5}], "version": 1.10}'
    right = {"to": [{"zipCode": "46143", "floor": "2", "size": 5}], "version": "1.10"}
    assert parse(Letter.model_json_schema(), text) == right
    fake.script(text)
    completion = Interfaze().chat.completions.parse(messages=HI, response_format=Letter)
    assert completion.choices[0].message.parsed == Letter(**right)


def test_numbers_are_quoted_for_every_kind_of_schema():
    @dataclass
    class Plain:
        zip: str

    class Old(pydantic.v1.BaseModel):
        zip: pydantic.v1.StrictStr

    assert parse(Plain, '{"zip": 46143}').zip == parse(Old, '{"zip": 46143}').zip == "46143"
    assert parse(RootModel[list[str]], '{"result": [1, "b"]}').root == ["1", "b"]
    assert parse({"type": "string"}, "7") == "7"


@pytest.mark.parametrize("text", ['{"zipCode": true}', '{"zipCode": "1", "floor": 3}'])
def test_quotes_do_not_make_a_wrong_answer_right(text):
    with pytest.raises(StructuredOutputError):
        parse(Place, text)


@pytest.mark.parametrize("depth", [149, 5000])
def test_an_answer_that_is_nested_too_deeply_is_our_error(depth):
    rule = {"$ref": "#"}
    for _ in range(4):
        rule = {"allOf": [rule]}
    text = '{"parts": [' * depth + "]}" * depth
    for schema in (Clause, {"properties": {"parts": {"items": rule}}}):
        with pytest.raises(StructuredOutputError):
            parse(schema, text)


def test_a_filtered_answer_is_a_refusal():
    with pytest.raises(GuardError, match="content filter"):
        parse(Place, '{"zipCode": "46', finish_reason="content_filter")


class Named(BaseModel):
    first: str = Field(validation_alias="firstName", serialization_alias="given")
    last: str = Field(validation_alias=AliasChoices(AliasPath("names", 1), "lastName"))
    homes: dict[str, Place] = Field(alias="Homes")
    tags: list[str] = []


def previews(schema, pieces):
    reader = OutputSchema(schema).previews()
    return [shown for piece in pieces if (shown := reader.feed(piece)) is not None]


def test_aliased_fields_grow_and_are_written_so_that_they_read_back():
    text = '{"firstName":"Ann","lastName":"Lee","Homes":{"a":{"zipCode":"46","floor":null,"size":0}},"tags":[]}'  # noqa: E501
    *shown, last = *previews(Named, text), parse(Named, text)
    assert ("An", None) in [(each.first, each.last) for each in shown]
    assert ("Ann", "Le") in [(each.first, each.last) for each in shown]
    assert shown[-1].homes["a"].zip == "4"
    assert OutputSchema.dump(last) == text


@pytest.mark.parametrize("size", [1, 3, 100])
@pytest.mark.parametrize("schema", [Place, Place.model_json_schema()], ids=["model", "json"])
def test_no_object_of_a_stream_comes_twice(schema, size):
    text = '{"zipCode": "46143", "floor": null, "size": 0, "other": 1}'
    pieces = [text[at : at + size] for at in range(0, len(text), size)]
    shown = list(map(repr, [*previews(schema, pieces), parse(schema, text)]))
    assert len(shown) == len(set(shown))
