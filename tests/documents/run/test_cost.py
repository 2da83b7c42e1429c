"""`track_usage`, budgets and plans."""

import asyncio
import contextvars
import pickle
from pathlib import Path

import pytest
from langchain_core.exceptions import ModelError
from llama_index.core.llms import ChatMessage
from llama_index.core.tools import FunctionTool
from llama_index.llms.interfaze import Interfaze as InterfazeLLM

from interfaze_core import (
    BudgetExceededError,
    Interfaze,
    InvalidInputError,
    TaskError,
    Usage,
    track_usage,
)
from interfaze_core.documents import Loader
from interfaze_core.testing import FakeError, FakeReply
from langchain_interfaze import ChatInterfaze, InterfazeSearchRetriever
from tests.documents.service import RECEIPT, pdf_of, ran

TOKENS = {"prompt_tokens": 1_000_000, "completion_tokens": 100_000}
PRICE = 1.85


@pytest.fixture(autouse=True)
def _billing(fake):
    fake.script(
        lambda request: (
            ran("ocr", RECEIPT, usage=TOKENS)
            if request.task == "ocr"
            else FakeReply("Hello", usage=TOKENS)
        )
    )


def chat(model="interfaze-1"):
    ChatInterfaze(model=model).invoke("Hi")


async def test_usage_is_summed_and_broken_down(load, scans):
    with track_usage() as usage:
        await load(scans("a", "b"), cache_dir="cache")
        await load("scans", cache_dir="cache")
        chat("interfaze-1-lite")
    assert (usage.requests, usage.input_tokens, usage.output_tokens) == (3, 3_000_000, 300_000)
    assert (usage.cost, usage.cache_hits, usage.unreported) == (pytest.approx(2 * PRICE + 1), 2, 0)
    assert {name: part.requests for name, part in usage.by_task.items()} == {"ocr": 2, "chat": 1}
    assert usage.by_model["interfaze-1-lite"].cost == pytest.approx(1)
    assert pickle.loads(pickle.dumps(usage)) == usage


def test_refused_requests_and_billed_failures_count(fake):
    retry_now = FakeError(503, headers={"retry-after": "0"})
    fake.script(retry_now, FakeReply("I see no file.", usage=TOKENS))
    with track_usage() as usage, pytest.raises(TaskError):
        Interfaze().tasks.ocr("https://example.com/a.png")
    assert (usage.requests, usage.unreported, usage.cost) == (2, 1, pytest.approx(PRICE))


async def test_the_frameworks_threads_are_counted(fake):
    with track_usage() as usage:
        ChatInterfaze().batch(["a", "b", "c"])
        list(ChatInterfaze().stream("d"))
        await FunctionTool.from_defaults(chat).acall()
        list(InterfazeLLM().stream_chat([ChatMessage("e")]))
        fake.script()
        InterfazeSearchRetriever(requests_per_second=1000).batch(["f", "g"])
    assert (usage.requests, usage.unreported) == (len(fake.requests), 0) == (8, 0)


async def test_blocks_nest_and_concurrent_ones_stay_apart():
    async def ask(times):
        with track_usage() as usage:
            for _ in range(times):
                await ChatInterfaze().ainvoke("Hi")
        return usage.requests

    with track_usage() as outer:
        assert await asyncio.gather(ask(1), ask(3)) == [1, 3]
    assert outer.requests == 4


def tracking():
    with track_usage() as usage:
        yield usage


def test_blocks_in_generators_may_end_out_of_turn():
    first, second = tracking(), tracking()
    early, late = next(first), next(second)
    first.close()
    chat()
    second.close()
    chat()
    assert (early.requests, late.requests) == (0, 1)


def test_a_block_in_a_generator_may_end_in_another_context():
    generator = tracking()
    usage = next(generator)
    contextvars.copy_context().run(generator.close)
    chat()
    assert usage == Usage()


def test_with_no_price_the_cost_is_none():
    with track_usage() as usage:
        chat("mine")
        chat()
    assert (usage.cost, usage.by_model["mine"].cost) == (None, None)
    assert usage.by_model["interfaze-1"].cost == pytest.approx(PRICE)


def test_each_result_has_its_usage_at_the_users_prices(scans):
    with track_usage(prices={"mine": (2, 10)}) as usage:
        results = list(Loader(model="mine").results(scans("a", "b")))
    assert [result.usage.cost for result in results] == [3, 3]
    assert usage.cost == 6


@pytest.mark.parametrize("continue_on_error", [False, True])
async def test_a_budget_stops_a_run_and_what_was_paid_for_is_kept(
    fake, load, scans, continue_on_error
):
    scans(*range(30))
    with track_usage(max_cost=5) as usage, pytest.raises(BudgetExceededError, match="max_cost"):
        await load("scans", cache_dir="cache", continue_on_error=continue_on_error)
    assert 3 <= usage.requests == len(fake.requests) <= 6
    assert len(await load("scans", cache_dir="cache")) == len(fake.requests) == 30


def test_langchain_sees_a_spent_budget_as_not_retryable(fake):
    with track_usage(max_cost=0), pytest.raises(BudgetExceededError) as caught:
        chat()
    assert isinstance(caught.value, ModelError)
    assert (caught.value.is_retryable, fake.requests) == (False, [])


def test_a_budget_refuses_a_model_with_no_price(fake):
    with track_usage(max_cost=5), pytest.raises(BudgetExceededError, match="'mine' has no price"):
        chat("mine")
    assert fake.requests == []


@pytest.mark.parametrize(
    "options",
    [{"max_cost": -1}, {"max_cost": float("nan")}, {"max_cost": "5"}, {"prices": {"m": 1}}],
    ids=repr,
)
def test_bad_amounts_are_refused(options):
    with pytest.raises(InvalidInputError, match=next(iter(options))), track_usage(**options):
        pass


def test_a_plan_says_what_a_run_then_sends(fake, scans, write):
    loader = Loader(cache_dir="cache")
    list(loader.results(scans("old", "new", "new")[0]))
    write("scans/notes.txt", b"Read here")
    write("scans/.hidden", b"x")
    fake.requests.clear()
    sources = ["scans", "https://example.com/a.png"]
    plan = loader.plan([*sources, "absent.pdf"])
    assert (plan.files, plan.requests, plan.cached, plan.local, fake.requests) == (2, 2, 2, 1, [])
    assert plan.skipped == {"scans/.hidden": "hidden"}
    assert {"https://example.com/a.png", "absent.pdf"} <= plan.unknown.keys()
    list(loader.results(sources))
    assert (len(fake.requests), loader.plan(sources).requests) == (2, 0)


def test_a_plan_counts_pages_and_writes_nothing(write):
    loader = Loader(cache_dir="cache", pages_per_request=50)
    plan = loader.plan([write("a.pdf", pdf_of(120)), write("b.pdf", pdf_of(2))])
    assert (plan.files, plan.pages, plan.requests, plan.unknown) == (2, 122, 4, {})
    assert not Path("cache").exists()


async def test_the_progress_bar_shows_the_cost(load, scans, capsys):
    await load(scans("a", "b"), show_progress=True)
    assert "2 pages, $3.7000" in capsys.readouterr().err
