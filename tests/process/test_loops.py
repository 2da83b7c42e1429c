import asyncio
import gc
import sys

import pytest

from interfaze_core import AsyncInterfaze, Interfaze
from interfaze_core.testing import FakeReply
from tests.process.programs import run

HI = {"model": "m", "messages": [{"role": "user", "content": "Hi"}]}

WAYS = {
    "asyncio.run": "serve = asyncio.run",
    "closed by hand": """
        def serve(work):
            loop = asyncio.new_event_loop()
            loop.run_until_complete(work)
            loop.close()
    """,
    "dropped, under nest_asyncio": """
        import nest_asyncio
        nest_asyncio.apply()
        # The loop that nobody closes warns of itself, and of the sockets that are collected first.
        warnings.simplefilter("ignore", ResourceWarning)

        def serve(work):
            thread = threading.Thread(target=asyncio.run, args=[work])
            thread.start()
            thread.join()
    """,
}


@pytest.mark.parametrize("way", WAYS)
def test_a_loop_reuses_its_connections_and_frees_them_when_it_is_gone(fake, way):
    if "nest_asyncio" in way and sys.version_info >= (3, 14):
        pytest.skip("nest_asyncio hides the current task, so no request of openai's can be made")
    before, after = run(f"""
        {WAYS[way]}
        kept = AsyncInterfaze()

        async def work():
            for client in (kept, kept.openai, AsyncInterfaze()):
                for _ in range(2):
                    await client.chat.completions.create(**user("Hi"))

        print(descriptors())
        for _ in range(4):
            serve(work())
        print(descriptors())
    """)
    assert after == before
    assert (len(fake.requests), len({r.connection for r in fake.requests})) == (24, 12)


def test_a_dropped_client_frees_its_connection_while_the_loop_goes_on(fake):
    before, after = run("""
        async def main():
            print(descriptors())
            for _ in range(3):
                await AsyncInterfaze().chat.completions.create(**user("Hi"))
            for _ in range(10):
                gc.collect()
                await asyncio.sleep(0)
            print(descriptors())

        asyncio.run(main())
    """)
    assert after == before


def test_idle_connections_that_a_cancelled_call_was_closing_are_freed(fake):
    fake.script(lambda request: FakeReply("Hi", delay=0.2))
    before, after = run("""
        # The HTTP library leaves them to the collector, which warns.
        warnings.simplefilter("ignore", ResourceWarning)

        async def main():
            client = AsyncInterfaze()
            call = lambda: client.chat.completions.create(**user("Hi"))
            await call()
            print(descriptors())
            await asyncio.gather(*(call() for _ in range(20)))
            await asyncio.sleep(5.1)  # They expire, and the next call closes them one by one.
            task = asyncio.create_task(call())
            for _ in range(10):
                await asyncio.sleep(0)
            task.cancel()
            await asyncio.wait([task])
            del task
            await call()
            print(descriptors())

        asyncio.run(main())
    """)
    assert after == before


async def test_the_loop_is_not_patched(fake):
    loop = asyncio.get_running_loop()
    async with AsyncInterfaze() as client:
        await client.chat.completions.create(**HI)
    assert not [name for name in vars(loop) if callable(getattr(type(loop), name, None))]


def test_the_collector_is_never_switched(fake, monkeypatch):
    switched = []
    for name in ("disable", "enable", "freeze", "set_threshold"):
        monkeypatch.setattr(gc, name, lambda *_, name=name: switched.append(name))
    fake.script(FakeReply("a" * 2**20))
    with Interfaze() as client:
        text = client.chat.completions.create(**HI).choices[0].message.content
    assert (len(text), switched) == (2**20, [])


def test_the_plain_client_runs_on_trio(fake):
    printed = run("""
        import trio

        async def main():
            async with AsyncInterfaze().openai as plain:
                print((await plain.chat.completions.create(**user("Hi"))).object)

        trio.run(main)
    """)
    assert printed == ["chat.completion"]


def test_loaders_tools_and_the_chat_model_tell_trio_why_not(fake):
    printed = run("""
        import trio
        from interfaze_core import InterfazeError
        from interfaze_core.documents import Toolbox
        from langchain_interfaze import ChatInterfaze, InterfazeLoader

        url = "https://example.com/a.png"
        tool, loader = Toolbox().plain_tools()[0], InterfazeLoader(url)
        for call in [(loader.aload,), (tool.arun, url), (ChatInterfaze().ainvoke, "Hi")]:
            try:
                print("asyncio" in trio.run(*call).text)
            except InterfazeError as error:
                print("asyncio" in str(error))
    """)
    assert printed == ["True"] * 3
