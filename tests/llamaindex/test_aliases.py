"""A structured answer keeps the aliases of its fields."""

import json

from llama_index.llms.interfaze import Interfaze
from pydantic import BaseModel, Field

from interfaze_core.testing import FakeReply


class Tenant(BaseModel):
    name: str = Field(alias="fullName")
    rent: int = Field(validation_alias="Rent")


TENANT = FakeReply(['{"fullName": "A', 'nn", "Rent": 9', "50}"])


def test_aliased_fields_grow_and_the_text_reads_back(fake):
    fake.script(TENANT)
    chunks = list(Interfaze().as_structured_llm(Tenant).stream_complete("Who?"))
    assert [(c.raw.name, c.raw.rent) for c in chunks] == [("A", None), ("Ann", 9), ("Ann", 950)]
    assert json.loads(chunks[0].text) == {"fullName": "A", "Rent": None}
    assert Tenant.model_validate_json(chunks[-1].text) == chunks[-1].raw


def test_an_engine_gives_an_aliased_object(fake, index):
    fake.script(lambda _: TENANT)
    engine = index.as_query_engine(llm=Interfaze().as_structured_llm(Tenant))
    assert engine.query("Who?").response.name == "Ann"
