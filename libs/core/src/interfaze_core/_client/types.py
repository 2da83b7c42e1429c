"""OpenAI's completion types, with Interfaze's extras."""

from typing import Any, Generic, TypeVar

import openai
from openai.types.chat import ChatCompletion, ParsedChatCompletion

ParsedT = TypeVar("ParsedT")


class Precontext(openai.BaseModel):
    """The result of one built-in tool. Entries of any other form keep all their keys."""

    name: Any = None
    """The tool's name, or `None`."""

    result: Any = None
    """What the tool returned, as plain JSON values."""


class InterfazeChatCompletion(ChatCompletion):
    """A chat completion whose text is free of tags."""

    reasoning: str | None = None
    """The model's reasoning, if it was asked for."""

    precontext: list[Precontext] = []  # noqa: RUF012 - pydantic copies defaults
    """The results of the built-in tools that ran."""

    vcache: bool | None = None
    """Whether the service's cache answered; `None` if it did not say."""

    debug: Any = None
    """Diagnostics, which a self-hosted server adds with `show_additional_info`."""


class ParsedInterfazeChatCompletion(
    ParsedChatCompletion[ParsedT], InterfazeChatCompletion, Generic[ParsedT]
):
    """A completion whose message also has `parsed`."""
