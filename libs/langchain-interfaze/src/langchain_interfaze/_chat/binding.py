"""A model with bound arguments, which keeps them when it is given tools or a schema."""

from typing import Any

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable, RunnableBinding, RunnableSequence
from pydantic import SecretStr

from .._pickling import pickled_as


@pickled_as("binding")
class Binding(RunnableBinding[LanguageModelInput, AIMessage]):
    """LangChain's own binding forgets its arguments in these two methods, and with them a guard."""

    @classmethod
    def lc_id(cls) -> list[str]:
        """Return LangChain's own class, as which this one is dumped and loaded."""
        return RunnableBinding.lc_id()

    def bind(self, **kwargs: Any) -> Runnable[LanguageModelInput, AIMessage]:
        """Bind more arguments."""
        return super().bind(**with_secret_headers(kwargs))

    def bind_tools(self, *args: Any, **kwargs: Any) -> Runnable[LanguageModelInput, AIMessage]:
        """Like `ChatInterfaze.bind_tools`. The tools, and any choice among them, are replaced."""
        return self._merged(self.bound.bind_tools(*args, **kwargs))  # type: ignore[attr-defined]

    def with_structured_output(
        self, *args: Any, **kwargs: Any
    ) -> Runnable[LanguageModelInput, Any]:
        """Like `ChatInterfaze.with_structured_output`."""
        chain: RunnableSequence[Any, Any] = self.bound.with_structured_output(*args, **kwargs)  # type: ignore[attr-defined]
        return self._merged(chain.first) | chain.last

    def _merged(self, newer: Any) -> Runnable[LanguageModelInput, AIMessage]:
        kept = {
            k: v
            for k, v in self.kwargs.items()
            if k not in ("tools", "tool_choice", "parallel_tool_calls")
        }
        return self.model_copy(update={"kwargs": kept | newer.kwargs})


def with_secret_headers(kwargs: dict[str, Any]) -> dict[str, Any]:
    """Keep bound header values out of reprs and dumps."""
    if not (headers := kwargs.get("extra_headers")):
        return kwargs
    hidden = {k: SecretStr(v) if isinstance(v, str) else v for k, v in headers.items()}
    return {**kwargs, "extra_headers": hidden}
