from typing import Literal, TypedDict

import pydantic.v1
import pytest
from langchain_core.caches import InMemoryCache
from pydantic import BaseModel

from interfaze_core.testing import FakeReply
from langchain_interfaze import ChatInterfaze
from tests.documents.service import ocr, section

SCAN = {"name": "ocr", "result": ocr(section("Tenant Ann Lee\nRent 1.950,00", 1))}
ANSWER = FakeReply('{"tenant": "Bob", "rent": 1950, "kind": "flat"}', precontext=[SCAN])


class Lease(BaseModel):
    tenant: str
    rent: int
    kind: Literal["flat", "house"]


class LeaseDict(TypedDict):
    tenant: str
    rent: int
    kind: Literal["flat", "house"]


class OldLease(pydantic.v1.BaseModel):
    tenant: str
    rent: int
    kind: Literal["flat", "house"]


def check(result):
    assert set(result) == {"raw", "parsed", "parsing_error", "evidence"}
    statuses = {path: evidence.status for path, evidence in result["evidence"].items()}
    assert statuses == {"tenant": "not_found", "rent": "equivalent", "kind": "unchecked"}
    match = result["evidence"]["rent"].match
    assert (match.text, match.page, match.box is None) == ("1.950,00", 1, False)


@pytest.mark.parametrize("schema", [Lease, LeaseDict, OldLease, Lease.model_json_schema()])
@pytest.mark.parametrize("method", ["json_schema", "json_mode", "function_calling"])
async def test_each_field_has_its_evidence(fake, run, schema, method):
    fake.script(lambda _: ANSWER)
    model = ChatInterfaze().with_structured_output(schema, method=method, include_evidence=True)
    for call in (run.invoke, run.merged):
        check(await call(model, "Lease?"))


@pytest.mark.parametrize("precontext", ["full", "compact", "off"])
async def test_evidence_has_boxes_whatever_the_message_keeps(either, run, precontext):
    either.script(lambda _: ANSWER)
    for model in (
        ChatInterfaze(precontext=precontext, cache=InMemoryCache()),
        ChatInterfaze().bind(precontext=precontext),
    ):
        plain = model.with_structured_output(Lease, include_raw=True)
        kept = (await run.invoke(plain, "Lease?"))["raw"].additional_kwargs
        grounded = model.with_structured_output(Lease, include_evidence=True)
        for call in (run.invoke, run.invoke, run.merged):
            result = await call(grounded, "Lease?")
            check(result)
            assert result["raw"].additional_kwargs == kept


@pytest.mark.parametrize(
    ("schema", "text", "paths"),
    [
        (Lease, "Sorry.", []),
        ({"type": "integer"}, '{"result": 1950}', ["result"]),
        ({"type": "array", "items": {"type": "string"}}, '{"result": ["Ann Lee"]}', ["[0]"]),
    ],
)
def test_answers_that_are_no_object(fake, schema, text, paths):
    fake.script(FakeReply(text, precontext=[SCAN]))
    result = ChatInterfaze().with_structured_output(schema, include_evidence=True).invoke("Hi")
    assert [path for path, evidence in result["evidence"].items() if evidence.verified] == paths


@pytest.mark.parametrize("task", [None, "ocr"])
async def test_unread_pages_show_in_the_metadata_and_a_warning(either, run, task):
    def reading(*pages):
        scan = ocr(*(section("Rent", page) for page in pages), total_pages=4)
        return FakeReply("" if task else "950.", precontext=[{"name": "ocr", "result": scan}])

    model = ChatInterfaze(precontext="compact", task=task)
    for call in (run.invoke, run.merged):
        either.script(reading(1, 2), reading(1, 2, 3, 4))
        with pytest.warns(UserWarning, match=r"interfaze_core\.documents\.Extractor") as caught:
            message = await call(model, "Rent?")
        assert (message.response_metadata["unread_pages"], len(caught)) == ([3, 4], 1)
        assert "unread_pages" not in (await call(model, "Rent?")).response_metadata
