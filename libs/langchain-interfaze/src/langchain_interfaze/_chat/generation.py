"""What happens around LangChain's cache: repeats for `n`, and verdicts in middleware's calls."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from langchain_core.callbacks import AsyncCallbackManagerForLLMRun, CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatResult, LLMResult
from langchain_core.runnables import RunnableConfig

from interfaze_core import InterfazeError

from .cache import with_cache_for
from .evidence import FULL_PRECONTEXT, carrying
from .inbound import raise_if_refused
from .settings import ChatSettings

# LangChain's middleware marks its own calls, such as for a summary, in the run's metadata.
_OWN_CALL_MARK = "lc_internal_call"
_OWN_CALL_SOURCES = ("summarization", "tool_selection", "tool_emulation")
_FRESH = {"bypass_cache": True}

_answers_wanted: ContextVar[int | None] = ContextVar("interfaze_answers_wanted", default=None)


@contextmanager
def _answer_count(count: int | None) -> Iterator[None]:
    token = _answers_wanted.set(count)
    try:
        yield
    finally:
        _answers_wanted.reset(token)


class Generating(ChatSettings):
    """The service ignores `n`, so `generate` asks that often. `invoke` asks once."""

    def invoke(
        self, input: LanguageModelInput, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AIMessage:
        """Answer a prompt or a conversation."""
        with _answer_count(1):
            return super().invoke(input, config, **kwargs)

    async def ainvoke(
        self, input: LanguageModelInput, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AIMessage:
        """Answer a prompt or a conversation."""
        with _answer_count(1):
            return await super().ainvoke(input, config, **kwargs)

    async def agenerate(self, *args: Any, **kwargs: Any) -> LLMResult:
        """Give `n` answers to each conversation."""
        try:
            asyncio.get_running_loop()
        except RuntimeError:  # LangChain would fail before core could say why.
            raise InterfazeError("Async calls need asyncio. Under trio, use a thread.") from None
        # Read before the first wait: ragas sets `n` on a model that its tasks share.
        with _answer_count(_answers_wanted.get() or kwargs.get("n", self.n) or 1):
            return await super().agenerate(*args, **kwargs)

    def _generate_with_cache(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        results = [
            BaseChatModel._generate_with_cache(
                with_cache_for(self, messages, options), messages, stop, manager, **options
            )
            for manager, options in self._calls(run_manager, kwargs)
        ]
        results = [_for_the_parser(result, messages, kwargs) for result in results]
        return self._joined(results, run_manager.metadata if run_manager else {})

    async def _agenerate_with_cache(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: AsyncCallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        results = [
            await BaseChatModel._agenerate_with_cache(
                with_cache_for(self, messages, options), messages, stop, manager, **options
            )
            for manager, options in self._calls(run_manager, kwargs)
        ]
        results = [_for_the_parser(result, messages, kwargs) for result in results]
        return self._joined(results, run_manager.metadata if run_manager else {})

    def _calls(self, run_manager: Any, kwargs: dict[str, Any]) -> list[tuple[Any, dict[str, Any]]]:
        """Only the first answer is streamed to callbacks, or may come from a cache."""
        count = _answers_wanted.get() or kwargs.get("n", self.n) or 1
        return [(run_manager, kwargs)] + [(None, kwargs | _FRESH)] * (count - 1)

    def _joined(self, results: list[ChatResult], metadata: dict[str, Any]) -> ChatResult:
        if _OWN_CALL_MARK in metadata or metadata.get("lc_source") in _OWN_CALL_SOURCES:
            # Such a caller reads only the text, and would replace a history with "unsafe S1".
            raise_if_refused(results[0].generations[0].message)
        if len(results) == 1:
            return results[0]
        return ChatResult(
            generations=[each for result in results for each in result.generations],
            llm_output=self._combine_llm_outputs([result.llm_output for result in results]),
        )


def _for_the_parser(
    result: ChatResult, messages: list[BaseMessage], kwargs: dict[str, Any]
) -> ChatResult:
    """Give `include_evidence` the conversation, which an answer from the cache has lost."""
    if not kwargs.get(FULL_PRECONTEXT):
        return result
    [generation] = result.generations
    extras = generation.message.additional_kwargs | carrying(messages)
    message = generation.message.model_copy(update={"additional_kwargs": extras})
    generations = [generation.model_copy(update={"message": message})]
    return result.model_copy(update={"generations": generations})
