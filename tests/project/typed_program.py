"""A user's program, which mypy checks and nothing runs.

In strict mode an `ignore` that is not needed is an error, so each one is a mistake that is caught.
"""

import os
from pathlib import Path

import openai
from llama_index.llms.interfaze import Interfaze as LLM
from llama_index.readers.interfaze import InterfazeReader
from llama_index.retrievers.interfaze import InterfazeSearchRetriever
from llama_index.tools.interfaze import InterfazeToolSpec

from interfaze_core import AsyncInterfaze, Interfaze, InterfazeError, Reply
from langchain_interfaze import InterfazeLoader


def valid(url: str, error: InterfazeError) -> Reply | None:
    client = Interfaze(api_key=os.getenv("KEY"), organization=None, max_retries=openai.NOT_GIVEN)
    client.with_options(timeout=openai.Timeout(5), set_default_headers={"x-a": "1"})
    client.copy(guard=["S1"], base_url=client.openai.base_url)
    AsyncInterfaze(api_key=lambda: "key", http_client=openai.DefaultAsyncHttpxClient())
    InterfazeLoader("scans", cache_dir=".cache", max_concurrency=8)
    InterfazeLoader(sources=[Path("a.pdf"), url], cache_dir=Path(".cache"), fs=None)
    LLM("interfaze-1-lite", api_base=url, max_new_tokens=5, is_chat_model=True)
    LLM(model=os.getenv("MODEL"), system_prompt="Be brief.", callback_manager=None)
    InterfazeReader(api_base=url, cache_dir=".cache", include_boxes=True)
    InterfazeSearchRetriever(similarity_top_k=3, api_base=url)
    InterfazeToolSpec(max_chars=500, api_base=url)
    return error.reply


def mistaken(client: Interfaze, error: InterfazeError) -> None:
    Interfaze(max_retrys=1)  # type: ignore[call-arg]
    Interfaze(temperature="hot")  # type: ignore[arg-type]
    AsyncInterfaze(max_retrys=1)  # type: ignore[call-arg]
    client.with_options(max_retrys=1)  # type: ignore[call-arg]
    InterfazeLoader("scans", cache_folder=".cache")  # type: ignore[call-arg]
    LLM(temprature=0)  # type: ignore[call-arg]
    InterfazeReader(cache_folder=".cache")  # type: ignore[call-arg]
    InterfazeSearchRetriever(top_k=3)  # type: ignore[call-arg]
    InterfazeToolSpec(max_char=500)  # type: ignore[call-arg]
    if error.reply:
        print(error.reply.txt)  # type: ignore[attr-defined]
