import os

import pytest

from interfaze_core.testing import FakeReply
from tests.process.programs import connections, run

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def assert_kept_apart(fake):
    assert connections(fake, "child")
    assert not connections(fake, "child") & connections(fake, "before")
    assert connections(fake, "after") == connections(fake, "before")


def test_a_child_opens_its_own_connections_and_leaves_its_parents_open(fake):
    run("""
        client, aclient, loop = Interfaze(), AsyncInterfaze(), asyncio.new_event_loop()
        forms = lambda c: [c, c.with_options(timeout=50), c.openai, c.openai.with_options()]
        sync, asynchronous = forms(client), forms(aclient)

        def ask(text, loop):
            for each in sync:
                each.chat.completions.create(**user(text))
            for each in asynchronous:
                loop.run_until_complete(each.chat.completions.create(**user(text)))

        def child():
            own = asyncio.new_event_loop()
            ask("child", own)
            client.close()
            own.run_until_complete(aclient.close())
            own.close()

        warnings.filterwarnings("ignore", "unclosed event loop")
        ask("before", loop)
        in_child(child)
        ask("after", loop)
        loop.close()
    """)
    assert_kept_apart(fake)


def test_so_do_the_adapters_and_their_tools(fake):
    run("""
        from langchain_interfaze import ChatInterfaze, InterfazeLoader, InterfazeToolkit
        from llama_index.llms.interfaze import Interfaze as LLM

        chat, llm, loader = ChatInterfaze(), LLM(), InterfazeLoader("https://example.com/a.pdf")
        search = next(tool for tool in InterfazeToolkit().get_tools() if "search" in tool.name)

        def ask(text):
            chat.invoke(text), loader.load(), search.invoke({"query": "a"}), llm.complete(text)

        ask("before")
        in_child(lambda: ask("child"))
        ask("after")
    """)
    assert_kept_apart(fake)
    third = len(fake.requests) // 3
    assert {r.connection for r in fake.requests[third:-third]} == connections(fake, "child")


def test_a_child_cannot_read_or_end_a_stream_that_was_open(fake):
    fake.script(lambda request: FakeReply(["a" * 50_000] * 40))
    printed = run("""
        from interfaze_core import APIConnectionError

        stream = Interfaze().chat.completions.create(stream=True, **user("Hi"))
        text = ""
        while not text:
            text = next(stream).choices[0].delta.content

        def child():
            try:
                list(stream)
            except APIConnectionError:
                print("refused")
            stream.close()

        in_child(child)
        print(len(text + "".join(c.choices[0].delta.content or "" for c in stream if c.choices)))
    """)
    assert printed == ["refused", "2000000"]


def test_a_fork_while_another_thread_makes_the_first_connection(fake):
    printed = run("""
        import signal
        client, making, forking = Interfaze(), threading.Event(), threading.Event()
        ask = lambda: client.chat.completions.create(**user("Hi"))

        def pause(frame, event, argument):
            if frame.f_code.co_name == "create_ssl_context":
                making.set()
                forking.wait()

        def first_call():
            sys.setprofile(pause)
            ask()

        def child():
            signal.alarm(60)
            print(ask().object)

        os.register_at_fork(before=forking.set)
        threading.Thread(target=first_call).start()
        making.wait()
        warnings.simplefilter("ignore", ResourceWarning)  # The other thread's request is lost.
        in_child(child)
    """)
    assert printed == ["chat.completion"]


def test_a_child_cannot_go_on_with_its_parent_s_load_but_starts_its_own(fake):
    printed = run("""
        import signal
        from interfaze_core import InterfazeError
        from interfaze_core.documents import Loader

        loader = Loader(max_concurrency=1, requests_per_second=100)
        urls = [f"https://example.com/{n}.png" for n in range(4)]
        results = loader.results(urls)
        next(results)

        def child():
            signal.alarm(60)
            try:
                list(results)
            except InterfazeError:
                print("refused", len(list(loader.results(urls))))

        warnings.simplefilter("ignore", ResourceWarning)  # The parent's loop is lost.
        in_child(child)
        print(len(list(results)))
    """)
    assert printed == ["refused", "4", "3"]
