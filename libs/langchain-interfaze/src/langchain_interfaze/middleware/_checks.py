"""Asks the guard about LangChain's messages. No stream of messages shows its calls."""

import asyncio
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from interfaze_core import (
    AsyncInterfaze,
    Attachment,
    BadRequestError,
    Interfaze,
    InvalidInputError,
    RequestTooLargeError,
    Settings,
    UnprocessableEntityError,
    Verdict,
)

from .._chat.tool_results import dumps
from .._child_runs import achild_runs, child_runs
from .._documents.attachments import blocks_and_parts
from .._documents.convert import model_errors
from .._pickling import pickled_as

logger = logging.getLogger("interfaze_core")

_REFUSED = (BadRequestError, RequestTooLargeError, UnprocessableEntityError)
_READ_BY_CORE = ("text", "image_url", "audio_url", "video_url", "file_url", "input_audio", "file")


@pickled_as("guard checker")
class Checker:
    """A guard's codes, and the clients that ask for its verdicts."""

    def __init__(self, guard: str | Sequence[str], settings: dict[str, Any]) -> None:
        if not (codes := Settings(**settings, guard=guard).guard):
            raise InvalidInputError('Give at least one guard code, or "ALL".')
        self._codes = codes
        for_async = settings.pop("http_async_client", None)
        self._client = Interfaze(**settings)
        self._async_client = AsyncInterfaze(**settings | {"http_client": for_async})

    @property
    def codes(self) -> Sequence[str]:
        """The categories to block."""
        return self._codes

    def check(self, messages: Sequence[BaseMessage]) -> list[Verdict]:
        """Return a verdict for each message, or raise the error of a check that failed."""
        verdicts: list[Verdict] = []
        for message in messages:
            with child_runs(), _blocking_what_cannot_be_sent(message, verdicts):
                verdicts.append(self._client.tasks.guard(_parts(message), self._codes))
        return verdicts

    async def acheck(self, messages: Sequence[BaseMessage]) -> list[Verdict]:
        """Return a verdict for each message, or raise the error of a check that failed."""
        verdicts: list[Verdict] = []
        for message in messages:
            async with achild_runs():
                with _blocking_what_cannot_be_sent(message, verdicts):
                    parts = await asyncio.to_thread(_parts, message)
                    verdicts.append(await self._async_client.tasks.guard(parts, self._codes))
        return verdicts


@contextmanager
def _blocking_what_cannot_be_sent(message: BaseMessage, verdicts: list[Verdict]) -> Iterator[None]:
    """Such as a dead link to an image. To raise would keep it, and fail every later turn."""
    with model_errors():
        try:
            yield
        except (InvalidInputError, *_REFUSED) as error:
            if isinstance(error, _REFUSED) and all(map(_is_text, _parts(message))):
                raise  # Any text can be checked, so the settings are at fault.
            logger.warning("A message is blocked, because it cannot be checked: %s", error)
            verdicts.append(Verdict(safe=False))


def sender_of(message: BaseMessage) -> list[str]:
    """Return the name that a user's message gives, if any. A model reads that too."""
    name = message.name or message.additional_kwargs.get("name")
    return [str(name)] if name and message.type != "tool" else []


def _is_text(part: object) -> bool:
    return isinstance(part, str) or (isinstance(part, dict) and part.get("type") == "text")


def _parts(message: BaseMessage) -> list[Any]:
    if isinstance(message, AIMessage):
        calls = [*message.tool_calls, *message.invalid_tool_calls]
        return [str(message.text), *(dumps(call["args"]) for call in calls)]
    _, parts = blocks_and_parts(message)
    return [*sender_of(message), *map(_checkable, parts)]


def _checkable(part: Any) -> Any:
    if isinstance(part, str | Attachment):
        return part
    if isinstance(part, dict) and part.get("type") in _READ_BY_CORE:
        return part
    return dumps(part)  # A block that we do not know may still hold text that some model reads.
