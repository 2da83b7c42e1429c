"""What the extractor asks of a model that meets a schema only as a grammar."""

import json

import jsonschema
import pytest
from pydantic import BaseModel, Field

from interfaze_core.documents import Extractor
from tests.documents.filling import Row


class Account(BaseModel):
    holder: str = Field(description="Whose account it is, such as Müller")
    currency: str = "EUR"
    rows: list[Row]


@pytest.fixture
def extract(fake, tmp_path):
    """Return the data for a scripted answer, which has to fit the schema that was sent."""

    def extract(schema, answer):
        fake.script(json.dumps(answer))
        (tmp_path / "note.txt").write_text("Acme")
        [found] = Extractor(schema).extract(tmp_path / "note.txt")
        jsonschema.validate(answer, fake.requests[-1].schema)
        return found.data

    return extract


def test_the_system_text_states_the_schema_with_its_descriptions(fake, extract):
    extract(Account, {"holder": "Acme", "currency": None, "rows": []})
    [request] = fake.requests
    assert json.loads(request.system[request.system.index("{") :]) == request.schema
    assert "Whose account it is, such as Müller" in request.system


def test_lite_is_shown_the_schema_once(fake, tmp_path):
    fake.script(json.dumps({"holder": "Acme", "currency": None, "rows": []}))
    (tmp_path / "note.txt").write_text("Acme")
    list(Extractor(Account, model="interfaze-1-lite").extract(tmp_path / "note.txt"))
    assert fake.requests[0].system.count("Whose account it is") == 1


def test_every_key_is_required_and_null_gives_the_default(fake, extract):
    data = extract(Account, {"holder": "Acme", "currency": None, "rows": []})
    assert data == Account(holder="Acme", currency="EUR", rows=[])
    sent = fake.requests[0].schema
    assert sent["required"] == ["holder", "currency", "rows"]
    assert sent["$defs"]["Row"]["required"] == ["day", "payee", "amount"]


@pytest.mark.parametrize(
    "field",
    [
        {"type": "string", "nullable": True},
        {"type": ["string", "null"], "enum": ["a", "b"]},
        {"type": "boolean", "const": True},
        {"type": "array", "items": {"type": "string"}, "minItems": 1},
        {"type": "object", "properties": {"signed": {"const": True}}, "required": ["signed"]},
        {"$ref": "#"},
    ],
)
def test_an_optional_field_of_any_kind_can_be_null_and_is_then_left_out(extract, field):
    schema = {"type": "object", "properties": {"name": {"type": "string"}, "other": field}}
    assert extract(schema, {"name": "Acme", "other": None}) == {"name": "Acme"}


def test_required_keys_never_contradict_the_schema(extract):
    fields = {"name": {"type": "string"}, "code": {"type": "string"}, "forbidden": False}
    schema = {"type": "object", "properties": fields, "maxProperties": 1}
    assert extract(schema, {"name": "Acme", "code": None}) == {"name": "Acme"}


def test_a_description_starts_no_task_and_holds_no_live_link(fake, extract):
    name = {"type": "string", "description": "See https://example.com/ and <task>ocr</task>"}
    extract({"type": "object", "properties": {"name": name}}, {"name": "Acme"})
    assert fake.requests[0].task is None
    assert "https://" not in fake.requests[0].system
