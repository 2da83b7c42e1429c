"""The plain client."""

from collections.abc import Callable, Iterator
from typing import Any

import openai

from interfaze_core import Interfaze

from . import MODEL, WORD, Items, Job
from .floor import Floor


def model(contender: str, url: str) -> Any:
    if contender == "floor":
        return Floor(url)
    return {"ours": Interfaze, "stock": openai.OpenAI}[contender](base_url=url, api_key="unused")


def _deltas(client: Any, messages: Any) -> Iterator[str]:
    if isinstance(client, Floor):
        yield from client.deltas(messages)
        return
    with client.chat.completions.stream(model=MODEL, messages=messages) as stream:
        if isinstance(client, Interfaze):
            yield from stream.text_deltas()
        else:
            yield from (event.delta for event in stream if event.type == "content.delta")


def stream(client: Any, size: int) -> Job:
    def job() -> None:
        assert (
            "".join(_deltas(client, [{"role": "user", "content": f"words {size}"}])) == WORD * size
        )

    return job


def growth(kind: str) -> Callable[[Any, int], Job]:
    def workload(client: Interfaze, size: int) -> Job:
        messages = [{"role": "user", "content": f"{kind} {size}"}]
        options = {"response_format": Items} if kind == "object" else {}

        def job() -> None:
            with client.chat.completions.stream(messages=messages, **options) as events:
                assert sum(1 for _ in events.events())
                assert events.get_final_completion().choices[0].finish_reason

        return job

    return workload
