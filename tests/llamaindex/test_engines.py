import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from llama_index.core import Settings, get_response_synthesizer
from llama_index.core.base.response.schema import AsyncStreamingResponse, StreamingResponse
from llama_index.core.callbacks import CallbackManager, TokenCountingHandler
from llama_index.core.chat_engine import SimpleChatEngine
from llama_index.core.chat_engine.types import StreamingAgentChatResponse
from llama_index.core.memory import ChatMemoryBuffer
from llama_index.core.query_engine import RouterQueryEngine, SubQuestionQueryEngine
from llama_index.core.question_gen import LLMQuestionGenerator
from llama_index.core.tools import QueryEngineTool
from llama_index.llms.interfaze import Interfaze, capture
from pydantic import BaseModel

from interfaze_core import InterfazeError
from interfaze_core.testing import FakeError, FakeReply
from tests.support.both import done, listed
from tests.support.wire import OCR, USAGE

FULL = FakeReply("It is 950.", reasoning="Clause 4.", precontext=[OCR], usage=USAGE, vcache=True)


class Rent(BaseModel):
    amount: int


async def answer(pending):
    response = await done(pending)
    if hasattr(response, "achat_stream") and response.achat_stream:
        return "".join(await listed(response.async_response_gen()))
    if isinstance(
        response, StreamingAgentChatResponse | StreamingResponse | AsyncStreamingResponse
    ):
        return "".join(await listed(response.response_gen))
    return str(response)


@pytest.mark.parametrize("streaming", [False, True])
async def test_query_engines_give_clean_text_and_capture_gives_the_rest(fake, index, a, streaming):
    fake.script(FULL)
    engine = index.as_query_engine(streaming=streaming)
    with capture() as replies:
        assert await answer(getattr(engine, a + "query")("Rent?")) == "It is 950."
    (reply,) = replies
    assert (reply.text, reply.reasoning, reply.precontext) == ("It is 950.", "Clause 4.", [OCR])
    assert (reply.usage, reply.vcache) == (USAGE, True)
    assert "<task>ocr</task> <think>a note</think>" in fake.requests[0].text


@pytest.mark.parametrize("method", ["chat", "stream_chat"])
@pytest.mark.parametrize(
    "mode", ["simple", "context", "condense_question", "condense_plus_context"]
)
async def test_chat_engines_remember_clean_text(fake, index, new_memory, a, mode, method):
    fake.script(lambda _: FULL)
    memory = new_memory()
    engine = index.as_chat_engine(chat_mode=mode, memory=memory)
    for question in ("Rent?", "Sure?"):
        with capture() as replies:
            assert (await answer(getattr(engine, a + method)(question))).strip() == "It is 950."
        assert replies[-1].precontext == [OCR]
    stored = await memory.aget_all()
    assert [message.content.strip() for message in stored] == [
        "Rent?",
        "It is 950.",
        "Sure?",
        "It is 950.",
    ]
    assert "extracted_text" not in repr(stored) + repr(fake.requests)
    assert [request.task for request in fake.requests] == [None] * len(fake.requests)


async def test_the_default_router_selects_on_a_service_that_ignores_tool_choice(fake, index, a):
    fake.script('{"index": 2, "reason": "It is about rent."}', FULL)
    tools = [
        QueryEngineTool.from_defaults(None, name="pets", description="Pets"),
        QueryEngineTool.from_defaults(index.as_query_engine(), name="lease", description="Rent"),
    ]
    router = RouterQueryEngine.from_defaults(tools)
    assert await answer(getattr(router, a + "query")("Rent?")) == "It is 950."


async def test_sub_questions(fake, index, a):
    plan = json.dumps({"items": [{"sub_question": "Rent?", "tool_name": "lease"}]})
    fake.script(FakeReply(plan, reasoning="[Hm]"), FULL, "950 in all.")
    tool = QueryEngineTool.from_defaults(index.as_query_engine(), name="lease", description="Rent")
    engine = SubQuestionQueryEngine.from_defaults(
        [tool], question_gen=LLMQuestionGenerator.from_defaults(), verbose=False
    )
    with capture() as replies:
        assert await answer(getattr(engine, a + "query")("Costs?")) == "950 in all."
    assert [reply.text for reply in replies] == [plan, "It is 950.", "950 in all."]


async def test_output_cls(fake, index, a):
    fake.script(FakeReply('```json\n{"amount": 950}\n```', precontext=[OCR]))
    response = await done(getattr(index.as_query_engine(output_cls=Rent), a + "query")("Rent?"))
    assert response.response == Rent(amount=950)


async def test_a_structured_llm_in_a_streaming_chat_engine(fake, new_memory, a):
    fake.script(FakeReply(['{"amount": 9', "50}"]))
    engine = SimpleChatEngine.from_defaults(
        llm=Interfaze().as_structured_llm(Rent), memory=new_memory()
    )
    assert await answer(getattr(engine, a + "stream_chat")("Rent?")) == '{"amount":950}'


async def test_answer_filtering(fake, index, a):
    fake.script('{"answer": "950", "query_satisfied": true}')
    engine = index.as_query_engine(
        response_synthesizer=get_response_synthesizer(structured_answer_filtering=True)
    )
    assert await answer(getattr(engine, a + "query")("Rent?")) == "950"
    fake.script("Sorry.")
    with pytest.raises(InterfazeError):
        await answer(getattr(engine, a + "query")("Rent?"))


@pytest.mark.parametrize(
    ("reply", "options"),
    [
        (FakeError(400), {}),
        (FakeReply("It is", cut_after=1), {"streaming": True}),
        (FakeReply("Sorry."), {"output_cls": Rent}),
        (FakeReply(reasoning="Hm", finish_reason="length"), {}),
        (FakeReply(reasoning="Hm", finish_reason="length"), {"streaming": True}),
    ],
)
async def test_a_failed_call_is_an_error_not_an_empty_response(fake, index, a, reply, options):
    fake.script(reply)
    with pytest.raises(InterfazeError):
        await answer(getattr(index.as_query_engine(**options), a + "query")("Rent?"))


@pytest.mark.parametrize("kind", ["plain", "streaming", "output_cls", "structured_llm"])
async def test_an_engines_call_is_counted_once(fake, index, llm, a, kind):
    fake.script(FakeReply('{"amount": 950}', usage=USAGE))
    counter = TokenCountingHandler()
    Settings.callback_manager = CallbackManager([counter])
    options = {
        "plain": {},
        "streaming": {"streaming": True},
        "output_cls": {"output_cls": Rent},
        "structured_llm": {"llm": llm.as_structured_llm(Rent)},
    }[kind]
    await answer(getattr(index.as_query_engine(**options), a + "query")("Rent?"))
    assert [(c.prompt_token_count, c.completion_token_count) for c in counter.llm_token_counts] == [
        (90, 12)
    ]


async def test_concurrent_requests_see_only_their_own_replies(fake, llm):
    fake.script(lambda request: FakeReply(request.text, delay=0.01))

    async def in_a_task(name):
        with capture() as replies:
            await asyncio.gather(llm.acomplete(name), llm.acomplete(name))
        return [reply.text for reply in replies]

    def in_a_thread(name):
        with capture() as replies:
            list(
                SimpleChatEngine.from_defaults(memory=ChatMemoryBuffer.from_defaults())
                .stream_chat(name)
                .response_gen
            )
        return [reply.text for reply in replies]

    names = list("abcdef")
    with capture() as outer:
        assert await asyncio.gather(*map(in_a_task, names)) == [[name] * 2 for name in names]
    with ThreadPoolExecutor() as threads:
        assert list(threads.map(in_a_thread, names)) == [[name] for name in names]
    assert len(outer) == 12


def test_capture_blocks_in_generators_may_end_in_any_order(fake, llm):
    def waiting():
        with capture() as replies:
            yield replies

    one, two = waiting(), waiting()
    earlier, later = next(one), next(two)
    one.close()
    llm.complete("Hi")
    two.close()
    llm.complete("Hi")
    assert (len(earlier), len(later)) == (0, 1)


@pytest.mark.parametrize(
    ("options", "limits"),
    [
        ({}, (1_000_000, 4096)),
        ({"model": "interfaze-1-lite", "max_tokens": 99}, (131_072, 99)),
        ({"model": "mine"}, (131_072, 4096)),
        ({"context_window": 2000}, (2000, 500)),
    ],
)
def test_metadata(fake, options, limits):
    metadata = Interfaze(**options).metadata
    assert (metadata.context_window, metadata.num_output) == limits
