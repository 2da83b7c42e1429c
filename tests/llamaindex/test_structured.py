import pytest
from llama_index.core import PromptTemplate
from llama_index.core.llms import ChatMessage
from llama_index.llms.interfaze import Interfaze
from pydantic import BaseModel

from interfaze_core import GuardError, StructuredOutputError
from interfaze_core.testing import FakeReply
from tests.support.both import done, listed
from tests.support.wire import OCR


class Rent(BaseModel):
    tenant: str
    amount: int


PIECES = ['```json\n{"tenant": "A', 'nn", "amount": 9', "50}\n```"]
RENT = Rent(tenant="Ann", amount=950)
every_way = pytest.mark.parametrize(
    "method",
    [
        "structured_predict",
        "stream_structured_predict",
        "chat",
        "stream_chat",
        "complete",
        "stream_complete",
    ],
)


async def objects(llm, a, method):
    if "predict" in method:
        result = getattr(llm, a + method)(Rent, PromptTemplate("{what}?"), what="Rent")
        return await listed(result) if "stream" in method else [await done(result)]
    result = getattr(llm.as_structured_llm(Rent), a + method)(
        [ChatMessage("Rent?")] if "chat" in method else "Rent?"
    )
    return [r.raw for r in (await listed(result) if "stream" in method else [await done(result)])]


@every_way
async def test_an_object_comes_by_schema_with_the_llms_settings(fake, a, method):
    fake.script(FakeReply(PIECES, reasoning="{Hm}", precontext=[OCR]))
    llm = Interfaze(system_prompt="Be exact.", guard="S1", max_tokens=99)
    *partials, last = await objects(llm, a, method)
    assert last == RENT
    growing = [("A", None), ("Ann", 9)] if "stream" in method else []
    assert [(partial.tenant, partial.amount) for partial in partials] == growing
    (request,) = fake.requests
    assert (request.system, request.text) == ("<guard>S1</guard>\nBe exact.", "Rent?")
    assert (list(request.schema["properties"]), request.body["max_tokens"]) == (
        ["tenant", "amount"],
        99,
    )


@every_way
@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (FakeReply(PIECES[:2], finish_reason="length"), StructuredOutputError),
        (FakeReply(PIECES[:2]), StructuredOutputError),
        (FakeReply('{"tenant": "Ann"}'), StructuredOutputError),
        (FakeReply(unsafe=["S1"]), GuardError),
    ],
)
async def test_a_bad_answer_is_a_typed_error(fake, a, method, reply, error):
    fake.script(reply)
    with pytest.raises(error):
        await objects(Interfaze(guard="S1"), a, method)


def test_a_block_is_marked_on_an_ordinary_response(fake):
    fake.script(FakeReply(unsafe=["S10"]))
    response = Interfaze(guard="ALL").complete("Hi")
    assert (response.text, response.additional_kwargs["guard"]) == ("unsafe S10", {"S10": "Hate"})


@pytest.mark.parametrize("method", ["structured_predict", "stream_structured_predict"])
async def test_another_program_mode_is_honoured(fake, a, method):
    fake.script(RENT.model_dump_json())
    assert (await objects(Interfaze(pydantic_program_mode="llm"), a, method))[-1] == RENT
    assert fake.requests[0].schema is None
