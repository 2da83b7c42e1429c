"""The client and both adapters behind one interface, so that one test can judge all three."""

import functools
import json
import operator
from dataclasses import dataclass

from llama_index.core.base.llms.types import ChatMessage, ToolCallBlock
from llama_index.llms.interfaze import Interfaze as LLM

from interfaze_core import AsyncInterfaze, Interfaze
from langchain_interfaze import ChatInterfaze
from tests.support.both import done, listed


@dataclass
class Outcome:
    text: str
    reasoning: str | None
    precontext: list
    calls: list  # (id, name, a dict, or the raw text if it is invalid)
    usage: dict | None
    finish_reason: str | None


class Caller:
    def __init__(self, is_async, **settings):
        self.is_async = is_async
        self.model = self.build(**settings)

    def method(self, name):
        return getattr(self.model, "a" + name if self.is_async else name)

    async def __call__(self, prompt="Hi", *, stream=True):
        return await (self.streamed(prompt) if stream else self.whole(prompt))


class ClientCaller(Caller):
    def build(self, http_async_client=None, http_client=None, **settings):
        if self.is_async:
            return AsyncInterfaze(http_client=http_async_client, **settings)
        return Interfaze(http_client=http_client, **settings)

    def pieces(self, prompt="Hi"):
        return self.model.chat.completions.stream(messages=[{"role": "user", "content": prompt}])

    async def whole(self, prompt):
        messages = [{"role": "user", "content": prompt}]
        return self.outcome(await done(self.model.chat.completions.create(messages=messages)))

    async def streamed(self, prompt):
        stream = self.pieces(prompt)
        events = await listed(stream)
        outcome = self.outcome(await done(stream.get_final_completion()))
        deltas = [event.delta.encode() for event in events if event.type == "content.delta"]
        assert b"".join(deltas).decode() == outcome.text
        return outcome

    def outcome(self, completion):
        (choice,) = completion.choices
        return Outcome(
            choice.message.content or "",
            completion.reasoning,
            [entry.to_dict() for entry in completion.precontext],
            [
                (c.id, c.function.name, parsed(c.function.arguments))
                for c in choice.message.tool_calls or ()
            ],
            completion.usage and completion.usage.to_dict(),
            choice.finish_reason,
        )


class LangChainCaller(Caller):
    build = ChatInterfaze

    def pieces(self, prompt="Hi"):
        return self.method("stream")(prompt)

    async def whole(self, prompt):
        return self.outcome(await done(self.method("invoke")(prompt)))

    async def streamed(self, prompt):
        chunks = await listed(self.pieces(prompt))
        outcome = self.outcome(functools.reduce(operator.add, chunks))
        assert b"".join(chunk.content.encode() for chunk in chunks).decode() == outcome.text
        return outcome

    def outcome(self, message):
        metadata = message.response_metadata
        calls = [(c["id"], c["name"], c["args"]) for c in message.tool_calls]
        for call in message.invalid_tool_calls:
            calls.append((call["id"], call["name"], call["args"].removeprefix("[invalid JSON] ")))
        assert message.additional_kwargs.get("precontext") == metadata.get("precontext")
        assert message.additional_kwargs.get("reasoning_content") == metadata.get("reasoning")
        usage = metadata.get("token_usage")
        assert (message.usage_metadata or {}).get("total_tokens") == (usage or {}).get(
            "total_tokens"
        )
        extras = metadata.get("reasoning"), metadata.get("precontext", [])
        return Outcome(message.content, *extras, calls, usage, metadata.get("finish_reason"))


class LlamaIndexCaller(Caller):
    build = LLM

    def pieces(self, prompt="Hi"):
        return self.method("stream_chat")([ChatMessage(prompt)])

    async def whole(self, prompt):
        return self.outcome(await done(self.method("chat")([ChatMessage(prompt)])))

    async def streamed(self, prompt):
        chunks = await listed(self.pieces(prompt))
        outcome = self.outcome(chunks[-1])
        assert b"".join(chunk.delta.encode() for chunk in chunks).decode() == outcome.text
        return outcome

    def outcome(self, response):
        extras, blocks = response.additional_kwargs, response.message.blocks
        return Outcome(
            response.message.content or "",
            extras.get("reasoning"),
            extras.get("precontext", []),
            [
                (b.tool_call_id, b.tool_name, b.tool_kwargs)
                for b in blocks
                if isinstance(b, ToolCallBlock)
            ],
            response.raw.get("usage"),
            extras.get("finish_reason"),
        )


CALLERS = {"client": ClientCaller, "langchain": LangChainCaller, "llamaindex": LlamaIndexCaller}


def parsed(arguments):
    try:
        return json.loads(arguments)
    except ValueError:
        return arguments
